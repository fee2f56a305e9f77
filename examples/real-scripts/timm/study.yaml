# For huggingface/pytorch-image-models at aa4b585, with ten classes in images/train and images/val.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: timm}
spec:
  script:
    command: [python, train.py, --data-dir=images, --num-classes=10, --model=resnet18, --opt=adamw,
              --warmup-epochs=0, --checkpoint-hist=1, "--output={dir}", --experiment=run,
              "--epochs={epochs}", "--lr={lr}", "--weight-decay={decay}",
              "--initial-checkpoint={student}"]
    scoreFile: {path: run/summary.csv}
    checkpoint: run/model_best.pth.tar
    resume: {ifExists: run/last.pth.tar, args: ["--resume={dir}/run/last.pth.tar"]}
  metric: {name: eval_top1, goal: Maximize}
  parameters:
    lr: {min: 3e-4, max: 1e-2, scale: Log}
    decay: {min: 1e-4, max: 0.1, scale: Log}
  budget: {epochs: 200}
