# The boat model's longest stage, on the most varied pictures. Start it from polish's weights.
size: [384, 256]
data:
  mastr1325: 13
  usvinland: 22
  tampere: 2
  vessels_mastr1325: 7
  vessels_usvinland: 2
  vessels_ships_*: 3
  vessels_water_*: 5
  water_*: 10
  photos_*: 21
  sim_boat: 2
  sim_ashore: 1
  aerial_flood: 1
  dry_*: 2
  scenes_*: 4
simulated:
  - {platform: boat, scenes: 450, share: 8, antialias: 1}
validation: [mastr1325, usvinland, tampere, dasha]
augmentation:
  roll: 0.15
  flood: 0.05
  bank: 0.05
  wall: 0.15
  shade: 0.08
  paste: [0.6, 0.55, 0.5, 0.45, 0.4]
  glare: 0.05
frames:
  steps: 13000
  batch: 12
  optimiser: muon
  learning_rate: 0.002
  rate_factors: {frame.stem: 0, frame.stages.0: 0, frame.stages: 0.13}
  weight_decay: 0.02
  warmup: 0.005
  decay: linear
  clip_norm: 2
  average: 0.997
  report_every: 100
  validate_every: 2000
  seed: 11
blend: 0.85
fleck_core: 0.85
