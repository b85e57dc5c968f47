# A quick start for the boat recipe, on small pictures.
size: [256, 160]
data:
  mastr1325: 22
  usvinland: 22
  tampere: 4
  vessels_*: 3
  sim_boat: 22
  sim_ashore: 6
  aerial_flood: 5
  dry_*: 12
  land_*: 1
validation: [mastr1325, usvinland, dasha]
augmentation: {wall: 0, shade: 0, paste: [0.5, 0.25]}
frames:
  steps: 1368
  batch: 12
  learning_rate: 0.005
  rate_factors: {frame.stem: 0.06, frame.stages: 0.06}
  weight_decay: 0.02
  warmup: 0.02
  final_factor: 0.4
  clip_norm: 2
  average: 0.98
  report_every: 100
  validate_every: 500
