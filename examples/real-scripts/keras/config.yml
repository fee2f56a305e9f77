out_dir: out
epochs: 10
learning_rate: 0.001
dropout: 0.2
init_weights: null
