# A probe as in probe.yaml, which labels the photos_* sets together with the shipped boat model.
architecture: probe
size: [352, 256]
teach: [photos_*]
shipped_vote: 0.4
data:
  mastr1325: 10
  usvinland: 15
  tampere: 3
  vessels_*: 20
  sim_*: 22
  aerial_flood: 12
  dry_*: 9
  land_*: 2
augmentation: {roll: 0.1, flood: 0.05, bank: 0.15, wall: 0, shade: 0, paste: [0.25], blank: 0, glare: 0.03}
frames: {steps: 170, batch: 4, learning_rate: 0.002, weight_decay: 0.05, warmup: 0.03, average: 0.95}
