# The paper's networks at their full width, on a budget for one core: small pictures, many short
# sequences, and AdamW for few steps.
simulated: {sequences: 100, frames: 14, size: [160, 120]}
size: [96, 96]
seeds: 3
batch: 4
schedule:
  steps: 150
  learning_rate: 0.003
  rate_factors:
    alignment.offset: 0.003 # At the full rate, the offsets leave the picture and never return.
    alignment: 0.1
    frame.st: 0.1 # The shipped architecture's stem and stages. At the full rate, it loses 6 points.
    model.segformer: 0.33 # At the full rate, SegFormer's encoder stalls.
  weight_decay: 0.01
  warmup: 0.1
  clip_norm: 1
  report_every: 25
  validate_every: 150
sam_frames: 10
timed_frames: 50
