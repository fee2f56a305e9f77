# Fine-tunes DistilBERT on texts.csv, which you provide, with the columns text and label.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: huggingface}
spec:
  script:
    command: [python, train.py, --train_file=texts.csv, "--output_dir={dir}/model",
              --model_name_or_path=distilbert/distilbert-base-uncased,
              --eval_strategy=epoch, --save_strategy=epoch, --save_total_limit=1,
              "--num_train_epochs={epochs}", "--learning_rate={lr}", "--weight_decay={decay}"]
    checkpoint: model
    warmStart: {args: ["--model_name_or_path={student}"]}
    resume:
      ifExists: model/checkpoint-*
      args: ["--resume_from_checkpoint={dir}/model/checkpoint-*"]
  metric: {name: eval_loss, goal: Minimize}
  parameters:
    lr: {min: 1e-5, max: 1e-4, scale: Log}
    decay: {min: 1e-3, max: 0.1, scale: Log}
  budget: {epochs: 12}
