# For karpathy/nanoGPT at 3adf61e. It resumes in place, with its old step count and weight decay.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: nanogpt}
spec:
  script:
    command: [python, train.py, config/train_shakespeare_char.py, "--out_dir={dir}",
              "--max_iters={steps}", "--lr_decay_iters={steps}", "--learning_rate={lr}",
              "--weight_decay={decay}", "--dropout={dropout}"]
    steps: {perEpoch: 250}   # the config's eval_interval
    score: 'val loss (\S+)'
    checkpoint: ckpt.pt
    warmStart: {copyTo: ckpt.pt, args: [--init_from=resume], length: Total, keeps: [decay]}
    resume: {ifExists: ckpt.pt, args: [--init_from=resume]}
  metric: {name: val_loss, goal: Minimize}
  parameters:
    lr: {min: 3e-4, max: 3e-3, scale: Log}
    decay: {min: 0.01, max: 0.3, scale: Log}
    dropout: {min: 0, max: 0.3}
  budget: {epochs: 60}
