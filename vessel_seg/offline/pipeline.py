"""One input through the segmenter. Reading, the network and writing overlap."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, replace
from itertools import chain

from vessel_seg.errors import InputError
from vessel_seg.io.frames import open_frames
from vessel_seg.io.output import prepare_output
from vessel_seg.io.results import PRODUCTS, ResultWriter, check_results_folder, write_summary
from vessel_seg.io.tally import Tally
from vessel_seg.offline.cores import sharing_cores
from vessel_seg.offline.job import Job
from vessel_seg.offline.movie import Movie
from vessel_seg.offline.stages import WriteBehind, read_ahead
from vessel_seg.offline.summary import Summary
from vessel_seg.result import Result
from vessel_seg.segmenter import Segmenter
from vessel_seg.sync import PosedFrame

NO_HEADING = "Vessels get no coordinates: set true_heading if the pose's yaw is true."


class Run:
    """Making one checks the job and opens its input; `execute` does the work.

    The output folder is not touched until the first frame has been segmented, so a bad input or
    a bad model never costs earlier results.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        check_results_folder(job.output, job.overwrite, [job.source])
        self.frames = open_frames(job.source, job.settings, job.image_topic, job.selection)
        self._camera = job.camera()
        self._undecoded, self._no_pose, self._no_scan, self._warnings = (Tally() for _ in range(4))
        self._summary = Summary(str(job.source), topics=self.frames.topics, batch=job.batch)
        self._summary.settings = job.settings.model_dump(mode="json", exclude_defaults=True)

    def execute(self, advance: Callable[[], object] = lambda: None) -> Summary:
        """Segment every frame and write the results, calling `advance` after each."""
        with closing(self._segmented()) as results:
            first = next(results, None)
            if first is None:
                raise self._no_frames()
            prepare_output(self.job.output, PRODUCTS, self.job.overwrite)
            write_summary(self.job.output, {"complete": False, "batch": self.job.batch})
            results_writer = ResultWriter(self.job.output)
            try:
                self._write(chain([first], results), results_writer, advance)
            except BaseException:
                with suppress(OSError):
                    write_summary(self.job.output, asdict(self._sum_up(results_writer.count)))
                raise
        summary = replace(self._sum_up(results_writer.count), complete=True)
        write_summary(self.job.output, asdict(summary))
        return summary

    def _decoded(self) -> Iterator[PosedFrame]:
        for frame in self.frames:
            try:
                image = frame.image
            except InputError as error:
                self._undecoded.add(str(error))
                continue
            yield replace(frame, source=image, message=None, camera=self._camera or frame.camera)

    def _segmented(self) -> Generator[tuple[PosedFrame, Result], None, None]:
        with ExitStack() as stack:
            frames = stack.enter_context(closing(read_ahead(self._decoded())))
            if (first := next(frames, None)) is None:
                return
            height, width = first.image.shape[:2]
            settings = stack.enter_context(sharing_cores(self.job.settings, width * height))
            engine = self.job.load_engine(settings)
            self._summary.engine = engine.description
            segmenter = Segmenter.from_settings(settings, engine=engine)
            for frame in chain([first], frames):
                result = segmenter.process(frame)
                self._count(frame, result)
                yield frame, result

    def _write(
        self,
        results: Iterator[tuple[PosedFrame, Result]],
        results_writer: ResultWriter,
        advance: Callable[[], object],
    ) -> None:
        writers = (results_writer, Movie(self.job)) if self.job.video else (results_writer,)
        with ExitStack() as stack:
            stages = [stack.enter_context(WriteBehind(w.write, w.close)) for w in writers]
            for frame, result in results:
                for stage in stages:
                    stage.put(frame, result)
                advance()

    def _count(self, frame: PosedFrame, result: Result) -> None:
        self._summary.with_pose += result.pose_used
        self._summary.with_scan += result.scan is not None
        if not result.pose_used:
            why = frame.pose_note if frame.pose is None else frame.camera_note or result.no_scan
            self._no_pose.add(why or "")
        if result.no_scan and (result.pose_used or result.blind):
            self._no_scan.add(result.no_scan)
        if result.scene.horizon_warning:
            self._warnings.add(result.scene.horizon_warning)
        if frame.fix and result.vessels and result.scan and not self.job.settings.true_heading:
            self._warnings.add(NO_HEADING)

    def _sum_up(self, written: int) -> Summary:
        dropped = self.frames.dropped.counts | self._undecoded.counts
        return replace(
            self._summary,
            frames=written,
            dropped=sum(dropped.values()),
            why_dropped=dropped,
            why_no_pose=self._no_pose.counts,
            why_no_scan=self._no_scan.counts,
            warnings=[*self._warnings.counts, *self.frames.faults],
            losses=self.frames.losses,
        )

    def _no_frames(self) -> InputError:
        summary = self._sum_up(0)
        causes = [*list(summary.why_dropped)[:3], *summary.losses]
        why = " ".join(causes) or "There is none in the chosen stretch of time."
        return InputError(f"{self.job.source} gave no frame ({summary.dropped} dropped). {why}")
