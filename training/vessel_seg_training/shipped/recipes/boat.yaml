# The boat model's main stage, on pictures of three quarters the size. Start it from the warmup's.
size: [288, 192]
data:
  mastr1325: 11
  usvinland: 21
  tampere: 3
  vessels_mastr1325: 8
  vessels_usvinland: 2
  vessels_ships_*: 5
  vessels_water_*: 7
  water_*: 14
  ships_*: 1
  sim_boat: 13
  sim_ashore: 3
  sim_drone*: 1
  aerial_flood: 3
  dry_*: 7
  land_*: 1
validation: [mastr1325, usvinland, tampere, dasha]
augmentation:
  {roll: 0.25, flood: 0.06, bank: 0.08, wall: 0.12, paste: [0.55, 0.35, 0.2], vessels: 2, glare: 0.08}
frames:
  steps: 2927
  batch: 16
  optimiser: muon
  learning_rate: 0.003
  rate_factors: {frame.stem: 0, frame.stages.0: 0, frame.stages: 0.13}
  weight_decay: 0.02
  warmup: 0.02
  decay: linear
  final_factor: 0.3
  clip_norm: 2
  average: 0.99
  report_every: 100
  validate_every: 500
  seed: 3
