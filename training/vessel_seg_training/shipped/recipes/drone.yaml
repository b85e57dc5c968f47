# The shipped drone model. Start it from the boat's weights, whose memory it keeps.
size: [448, 320]
data:
  seagull: 24
  sim_drone*: 40
  aerial_flood: 7
  land_*: 6
  water_*: 10
  vessels_*: 5
  sim_boat: 4
  dry_*: 2
augmentation:
  {roll: 0.8, flood: 0, bank: 0.04, wall: 0, shade: 0.08, paste: [0.5, 0.3], vessels: 20, blank: 0}
frames:
  steps: 702
  batch: 6
  learning_rate: 0.002
  rate_factors: {frame.stem: 0.08, frame.stages: 0.08}
  weight_decay: 0.02
  warmup: 0.02
  decay: linear
  clip_norm: 2
  average: 0.98
  report_every: 100
