# The boat model at full size, with milder changes, more of the real labels, and a learned memory.
# Start it from the boat's weights.
size: [384, 256]
data:
  mastr1325: 14
  usvinland: 28
  tampere: 2
  vessels_mastr1325: 9
  vessels_usvinland: 3
  vessels_ships_*: 4
  vessels_water_*: 6
  water_*: 15
  sim_boat: 8
  sim_ashore: 2
  aerial_flood: 1
  dry_*: 5
simulated:
  - {platform: boat, scenes: 80, share: 3, antialias: 1}
validation: [mastr1325, usvinland, tampere, dasha]
augmentation:
  roll: 0.15
  flood: 0.03
  bank: 0.04
  wall: 0.08
  shade: 0.08
  paste: [0.6, 0.55, 0.5, 0.45, 0.4]
  glare: 0.05
frames:
  steps: 2430
  batch: 12
  optimiser: muon
  learning_rate: 0.0012
  rate_factors: {frame.stem: 0, frame.stages.0: 0, frame.stages: 0.13}
  weight_decay: 0.02
  warmup: 0.02
  decay: linear
  clip_norm: 2
  average: 0.995
  report_every: 100
  validate_every: 800
  seed: 5
memory: {steps: 60, batch: 4, learning_rate: 0.02, warmup: 0.05, clip_norm: 1, report_every: 20}
