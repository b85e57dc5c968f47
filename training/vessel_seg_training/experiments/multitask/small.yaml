# The thesis's design at a size that one core trains in an hour: tiny frames, narrow networks, and
# Muon for a few hundred steps.
simulated: {videos: 250, frames: 30}
size: [64, 32]
standardise: true
dice_weights: [0, 0.5, 2]
unet:
  width: 4
  levels: 4
  pose_width: 32
  batch: 2
  schedule: &short
    {steps: 320, optimiser: muon, learning_rate: 0.02, rate_factors: {pose: 0.1}, warmup: 0.05,
     decay: linear}
flow: {batch: 4, schedule: {<<: *short, steps: 250}}
thesis_flow:
  batch: 1
  schedule:
    {steps: 250, optimiser: sgd, learning_rate: 0.001, momentum: 0.8, decay: linear,
     final_factor: 0.1}
mask2former:
  batch: 2
  schedule:
    {steps: 600, optimiser: muon, learning_rate: 0.003, weight_decay: 0.05, clip_norm: 0.01,
     warmup: 0.05, decay: linear}
  zoom: 2
  backbone:
    {layer_type: basic, embedding_size: 16, hidden_sizes: [32, 32, 64, 64], depths: [1, 1, 1, 1]}
  transformer:
    {hidden_dim: 64, feature_size: 64, mask_feature_size: 32, num_attention_heads: 4, num_queries: 6,
     encoder_layers: 1, decoder_layers: 4, encoder_feedforward_dim: 64, dim_feedforward: 64}
