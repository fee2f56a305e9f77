# Generated from the types in boss_core by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bossstudies.boss-operator.dev
spec:
  group: boss-operator.dev
  names:
    kind: BossStudy
    plural: bossstudies
    singular: bossstudy
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
      priority: 0
    - name: Stage
      type: string
      jsonPath: .status.stage
      priority: 0
    - name: Trials
      type: integer
      jsonPath: .status.trials.succeeded
      priority: 0
    - name: Total
      type: integer
      jsonPath: .status.plannedTrials
      priority: 0
    - name: Best
      type: number
      jsonPath: .status.rounded.best
      priority: 0
    - name: Test
      type: number
      jsonPath: .status.rounded.test
      priority: 1
    - name: Spent
      type: number
      jsonPath: .status.rounded.spent
      priority: 1
    - name: Left
      type: number
      jsonPath: .status.rounded.left
      priority: 1
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Finished")].reason
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Warning
      type: string
      jsonPath: .status.warnings[0].reason
      priority: 0
    schema:
      openAPIV3Schema:
        description: A hyperparameter search whose later trials start from one of the best checkpoints
          so far and distil from another.
        type: object
        required:
        - spec
        properties:
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 63
          spec:
            properties:
              task:
                default: Classification
                description: What the network learns. Classification gives each image one class. MultiLabel
                  gives each image any number of labels, which it reads from dataset.index. Regression
                  gives each image a number, which it reads from dataset.index. SemiSupervised classifies,
                  and also learns from images that have no label. InstanceSegmentation finds each nucleus.
                  It reads folders of images and masks from dataset.uri, and flip also turns each patch
                  by a random number of right angles. Its networks are hovernet, hovernet-fast and, for
                  a CPU, hovernet-small. MODULE:CLASS names a Task of your own.
                maxLength: 256
                pattern: ^(Classification|MultiLabel|Regression|SemiSupervised|InstanceSegmentation|[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*)$
                type: string
              dataset:
                properties:
                  name:
                    enum:
                    - digits
                    - mnist
                    - fashion-mnist
                    - cifar10
                    - cifar100
                    - svhn
                    - svhn-extra
                    - tiny-imagenet
                    type: string
                    description: The name of a built-in data set. All but digits are downloaded, unless
                      `uri` is set.
                  uri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'The s3:// URI or the path of the data. It can hold one folder for each
                      class or the files that `index` lists, or be a tar or zip archive of either, or
                      an .npz file. With `name`, it holds the files of that data set. Some tasks read
                      another layout: see `task`. In a cluster, a path must be on one of the pod''s volumes.'
                  index:
                    properties:
                      path:
                        description: The path of a CSV file with one row for each image, relative to
                          dataset.uri.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      image:
                        default: file
                        description: The column that holds each image's path.
                        maxLength: 256
                        minLength: 1
                        type: string
                      label:
                        default: label
                        description: The column that holds each image's class. For MultiLabel it holds
                          a list, such as a|b, and for Regression a number.
                        maxLength: 256
                        minLength: 1
                        type: string
                      group:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column that groups images, such as a patient ID. Images with the
                          same value stay in one split. If left out, the trainer looks for such a column.
                          Set it to None to use no column.
                      split:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column whose values are train, val or test. If left out, the trainer
                          looks for such a column. Set it to None to use no column.
                    required:
                    - path
                    type: object
                    description: A table that lists the images and their labels, to use instead of folder
                      names.
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: Your own function, as MODULE:FUNCTION, that returns a PyTorch Dataset,
                      or one for each split.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Keyword arguments for the factory.
                  validation:
                    default: 0.1
                    description: The size of the validation split, as a fraction or a number of images.
                      It is taken from the training images if the data has no such split.
                    exclusiveMinimum: true
                    maximum: 1000000000
                    type: number
                    minimum: 0
                  test:
                    maximum: 1000000000
                    minimum: 0
                    type: number
                    description: The size of the test split, as a fraction or a number of images. It
                      is taken from the training images if the data has no such split. Defaults to 0.1
                      if there are enough images. With 0, none is taken, so there is no testScore.
                  trainSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: If set, trials train on a stratified subset with this many images.
                  labeledSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: The number of training images that keep their labels, chosen as a stratified
                      subset. Only SemiSupervised takes this field.
                  unlabeledUri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The s3:// URI or the path of a folder or an archive of unlabelled images.
                      Only SemiSupervised takes this field.
                  labelNoise:
                    properties:
                      type:
                        default: Symmetric
                        description: The kind of noise. Symmetric resamples a label from all classes.
                          Asymmetric flips it to a similar class.
                        enum:
                        - Symmetric
                        - Asymmetric
                        type: string
                      rate:
                        description: The fraction of training images whose label is resampled or flipped.
                        exclusiveMinimum: true
                        maximum: 1
                        type: number
                        minimum: 0
                      flips:
                        additionalProperties:
                          maxLength: 256
                          minLength: 1
                          type: string
                        maxProperties: 1000
                        minProperties: 1
                        type: object
                        description: The class to which Asymmetric noise flips each class. Defaults to
                          the usual mapping for CIFAR-10 and CIFAR-100, and to the next class for other
                          data.
                    required:
                    - rate
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .flips
                      message: only Asymmetric noise has flips
                      rule: has(self.type) && self.type in ['Asymmetric'] || !has(self.flips)
                    description: Corrupts some training labels, in the same way in every trial.
                  imageSize:
                    properties:
                      height:
                        description: The height in pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                      width:
                        description: The width in pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                    required:
                    - height
                    - width
                    type: object
                    description: The size to which every image is resized, without cropping or padding.
                      If left out, all images must have the same size, except in fine-tuning. Fine-tuning
                      uses the input size of the pretrained weights. If the images are small and all
                      of one size, it enlarges them four times instead, rounded up to a multiple of 32
                      and to at least 96 pixels.
                  types:
                    additionalProperties:
                      items:
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 32
                      minItems: 1
                      type: array
                    maxProperties: 64
                    minProperties: 1
                    type: object
                    description: 'The name of each type of nucleus, with the numbers that mark it in
                      the files, as in {epithelial: [3, 4]}. If left out, types are neither read nor
                      learnt. Only InstanceSegmentation takes this field.'
                  splitSeed:
                    default: 0
                    description: The seed that decides which images go into which split, and which labels
                      are hidden or corrupted.
                    exclusiveMaximum: true
                    minimum: 0
                    type: integer
                    maximum: 2147483648
                  selectOn:
                    default: Validation
                    description: The split on which trials are scored and ranked. Test follows the BOSS
                      paper's protocol, and makes the result optimistic.
                    enum:
                    - Validation
                    - Test
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: give name, uri or factory
                  rule: has(self.name) || has(self.uri) || has(self.factory)
                - fieldPath: .uri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]'')'
                - fieldPath: .uri
                  message: digits comes with the trainer and has no files
                  rule: '!(has(self.name) && self.name in [''digits''] && has(self.uri))'
                - fieldPath: .index
                  message: 'an index lists images of your own: give uri, and neither name nor factory'
                  rule: '!(has(self.index) && (has(self.name) || has(self.factory)))'
                - fieldPath: .factory
                  message: 'a factory reads and sizes its own data: leave out name and imageSize'
                  rule: '!(has(self.factory) && (has(self.name) || has(self.imageSize)))'
                - fieldPath: .factory
                  message: 'a factory has its own labels: leave out labelNoise, labeledSamples and unlabeledUri'
                  rule: '!(has(self.factory) && (has(self.labelNoise) || has(self.labeledSamples) ||
                    has(self.unlabeledUri)))'
                - fieldPath: .unlabeledUri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!(has(self.unlabeledUri) && self.unlabeledUri.matches(''://'')) || has(self.unlabeledUri)
                    && self.unlabeledUri.matches(''^s3://[^/]'')'
                - fieldPath: .unlabeledUri
                  message: 'digits takes no other images: give labeledSamples'
                  rule: '!(has(self.name) && self.name in [''digits''] && has(self.unlabeledUri))'
                - fieldPath: .args
                  message: only a factory takes args
                  rule: has(self.factory) || !has(self.args)
                - fieldPath: .validation
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.validation) || self.validation < 1.0 || self.validation == double(int(self.validation))'
                - fieldPath: .test
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.test) || self.test < 1.0 || self.test == double(int(self.test))'
                description: The data set, and how it is split. It is required, unless the study runs
                  a script.
              model:
                properties:
                  name:
                    maxLength: 128
                    minLength: 1
                    type: string
                    description: 'The architecture. Choose convnet, which is small enough for a CPU;
                      alexnet; vgg11; vgg16; resnet20; resnet56; cnn13; a wide residual network such
                      as wrn-40-2; a Shake-Shake network such as shake-26-2x96d; torchvision/NAME or
                      timm/NAME. A tag, as in timm/resnet18.a1_in1k, selects pretrained weights from
                      the hub. Some tasks have their own networks: see `task`.'
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: Your own function, as MODULE:FUNCTION, that returns a torch.nn.Module.
                  candidates:
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    description: Pretrained networks, as timm/NAME.TAG, among which a study with a budget
                      chooses. It also chooses the input size, unless dataset.imageSize is set. Without
                      internet, put their weights in the hub's cache, and name that in HF_HOME.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: 'Fixed keyword arguments for the factory, for timm''s create_model or
                      for torchvision''s get_model. Spell them as that library does, because some torchvision
                      networks ignore unknown ones. Pretrained GoogLeNet and Inception need transform_input:
                      true, which a BossStudy adds and an AugSearch does not.'
                  weights:
                    properties:
                      uri:
                        description: The s3:// URI or the path of a .safetensors file, or of a checkpoint
                          from torch.save.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      digest:
                        description: 'The file''s expected digest: sha256: followed by what sha256sum
                          prints. If you leave it out, `boss validate` tells you its value.'
                        maxLength: 71
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                    required:
                    - uri
                    - digest
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .uri
                      message: must be s3://BUCKET/KEY or a path
                      rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]'')'
                    description: A file of pretrained weights, to use instead of a download from a hub.
                  patch:
                    properties:
                      size:
                        default: 128
                        description: The side, in pixels, of the square patches that the network takes.
                        maximum: 2048
                        minimum: 32
                        type: integer
                      margin:
                        default: 0
                        description: The number of pixels by which the output maps of a factory's network
                          are smaller than its input, on each side.
                        maximum: 1024
                        minimum: 0
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .margin
                      message: must leave maps of at least 16 pixels
                      rule: self.size - 2 * self.margin >= 16
                    description: The square patches on which the network is trained and applied. Defaults
                      to 128 pixels. Only InstanceSegmentation with hovernet-small or a factory takes
                      this field.
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: give either name, factory or candidates
                  rule: '[has(self.name), has(self.factory), has(self.candidates)].exists_one(holds,
                    holds)'
                - fieldPath: .candidates
                  message: each must be timm/NAME.TAG, such as timm/resnet18.a1_in1k
                  rule: '!has(self.candidates) || self.candidates.all(c, c.matches(''^timm/[A-Za-z0-9_]+[.][-A-Za-z0-9_]+$''))'
                - fieldPath: .candidates
                  message: 'args, weights and patch belong to one network: give its name'
                  rule: '!(has(self.candidates) && (has(self.args) || has(self.weights) || has(self.patch)))'
                - fieldPath: .args
                  message: only a factory, or a network from timm or torchvision, takes args
                  rule: '!has(self.args) || !has(self.name) || has(self.name) && self.name.matches(''/'')'
                description: The network to train. A study with a budget may leave it out, and then chooses
                  a pretrained one. A script takes none.
              script:
                properties:
                  image:
                    maxLength: 512
                    minLength: 1
                    type: string
                    description: The container image that holds the script, for a study in a cluster.
                      It needs nothing from boss-operator. Defaults to the chart's trainer image.
                  command:
                    description: The program and its arguments, which are run without a shell. {NAME}
                      is a placeholder for a parameter, or for epochs, steps, seed, trial, dir, student,
                      teacher, alpha, nodes, nodeRank, masterAddr or masterPort. If a placeholder has
                      no value in a trial, its argument is left out, along with the flag before it.
                    items:
                      maxLength: 4096
                      pattern: ^[^\x00]*$
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  score:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: A Python regular expression whose first group captures one epoch's score
                      in the script's output. By default it matches metric.name, then = or :, then a
                      number. Scores of the training split and of single batches are ignored.
                  scoreFile:
                    properties:
                      path:
                        description: The path of a CSV, JSON or JSON Lines file of up to 64 MiB, or a
                          pattern, as for checkpoint. The file is read as it grows. Rows that came with
                          a student or from an earlier attempt do not count again.
                        maxLength: 256
                        minLength: 1
                        pattern: ^[^\x00]*$
                        type: string
                      key:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: The column or JSON key of the score, with dots between nested keys.
                          Defaults to metric.name.
                    required:
                    - path
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .path
                      message: must be a path under {dir}, or under the working folder if it starts with
                        ./, with no placeholder
                      rule: '!self.path.matches(''^/|[{}]|(^|/)[.][.](/|$)|(^|/)[.]?/*$'')'
                    description: A file that the script logs its scores to. If set, scores are read from
                      it instead of from the script's output.
                  checkpoint:
                    maxLength: 256
                    minLength: 1
                    type: string
                    description: The file or folder that holds the model. It is relative to {dir}, or
                      to the working folder if it starts with ./. With *, ? or **/ it is a pattern, and
                      the match with the best score is kept. If left out, the study keeps everything
                      that the script writes to {dir} or to its working folder.
                  files:
                    additionalProperties:
                      maxLength: 32768
                      type: string
                    maxProperties: 8
                    type: object
                    description: The contents of config files, by path. Each is written to {dir} before
                      the script starts, with its placeholders filled in. If a placeholder has no value
                      in a trial, its line is left out.
                  steps:
                    description: Defines the placeholder {steps}, for a script that counts its length
                      in steps instead of epochs.
                    properties:
                      perEpoch:
                        description: The number of steps that count as one epoch. Use the number of steps
                          between two of the script's scores.
                        maximum: 1000000000
                        minimum: 1
                        type: integer
                      plus:
                        maximum: 1000000000
                        minimum: 0
                        type: integer
                        description: A number that is added to {steps}. Set it to 1 for a script that
                          stops just before the step at which it would report a score.
                    required:
                    - perEpoch
                    type: object
                  warmStart:
                    properties:
                      copyTo:
                        maxLength: 256
                        minLength: 1
                        pattern: ^[^\x00]*$
                        type: string
                        description: The path to which the student's checkpoint is copied before the
                          script starts, for a script that resumes in place. If the script never saves
                          over it, the trial gets the student's score.
                      args:
                        items:
                          maxLength: 4096
                          pattern: ^[^\x00]*$
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                        description: Arguments that are appended to the command when the trial has a
                          student. They may contain placeholders.
                      length:
                        enum:
                        - Additional
                        - Total
                        type: string
                        description: How the script counts its length after a warm start. With Additional,
                          the default, {epochs} and {steps} count only the new training. With Total,
                          they include what the student's checkpoint was already trained for.
                      keeps:
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                        description: The parameters that the script restores from the checkpoint, whatever
                          its arguments say. The trial gets the student's values for them.
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .copyTo
                      message: must be a path under {dir}, or under the working folder if it starts with
                        ./, with no placeholder or wildcard
                      rule: '!has(self.copyTo) || !self.copyTo.matches(''^/|[{}]|(^|/)[.][.](/|$)|(^|/)[.]/*$|[*?]'')'
                    description: How the script starts from the trial's student, which is an earlier
                      trial's checkpoint.
                  resume:
                    properties:
                      ifExists:
                        description: The file, folder or pattern that an earlier attempt must have left
                          for the script to resume.
                        maxLength: 256
                        minLength: 1
                        pattern: ^[^\x00]*$
                        type: string
                      args:
                        description: Arguments that are appended to the command when the script resumes.
                          In them, the pattern of ifExists is replaced by its newest match. {epochs}
                          and {steps} are then totals. If these are the same options that load a student
                          for additional training, they count only what is left.
                        items:
                          maxLength: 4096
                          pattern: ^[^\x00]*$
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                    required:
                    - ifExists
                    - args
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .ifExists
                      message: must be a path under {dir}, or under the working folder if it starts with
                        ./, with no placeholder
                      rule: '!self.ifExists.matches(''^/|[{}]|(^|/)[.][.](/|$)|(^|/)[.]/*$'')'
                    description: How a later attempt resumes from what an interrupted one saved. When
                      it applies, it replaces warmStart.
                required:
                - command
                type: object
                x-kubernetes-validations:
                - fieldPath: .checkpoint
                  message: must be a path under {dir}, or under the working folder if it starts with
                    ./, with no placeholder, and not named winner.json
                  rule: '!has(self.checkpoint) || !self.checkpoint.matches(''^/|[{}]|(^|/)[.][.](/|$)|(^|/)([.]|winner[.]json)/*$'')'
                - fieldPath: .scoreFile
                  message: 'scores come from one place: leave out this or script.score'
                  rule: '!has(self.score) || !has(self.scoreFile)'
                description: Your own training script, which runs unchanged. It replaces dataset and
                  model.
              training:
                properties:
                  epochs:
                    description: The number of epochs in each trial. Defaults to 164, or to 20 in fine-tuning.
                      With a budget it is an upper limit, and defaults to 1000.
                    maximum: 10000
                    minimum: 1
                    type: integer
                  optimizer:
                    properties:
                      name:
                        default: sgd
                        description: The PyTorch optimiser to use.
                        enum:
                        - sgd
                        - adam
                        - adamw
                        type: string
                      nesterov:
                        default: false
                        description: Whether sgd uses Nesterov momentum.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .nesterov
                      message: 'only sgd has Nesterov momentum: set it to false'
                      rule: has(self.name) && self.name in ['sgd'] || !(has(self.nesterov) && self.nesterov)
                    description: The optimiser. Defaults to sgd, or to adamw in fine-tuning. Set its
                      learning rate, momentum and weight decay in `parameters`.
                  schedule:
                    properties:
                      name:
                        default: cosine
                        description: The shape of the schedule. cosine anneals from the trial's learning
                          rate to 0. step lowers the rate at each milestone.
                        enum:
                        - cosine
                        - step
                        type: string
                      interval:
                        default: Epoch
                        description: Whether the learning rate is updated once an epoch or at every step.
                        enum:
                        - Epoch
                        - Step
                        type: string
                      milestones:
                        items:
                          maximum: 10000
                          minimum: 1
                          type: integer
                        maxItems: 32
                        type: array
                        description: The epochs after which the step schedule lowers the rate. Defaults
                          to half and three quarters of the epochs. An empty list gives a constant rate.
                          With a budget, milestones need training.epochs, and are scaled to each trial's
                          length.
                      factor:
                        exclusiveMaximum: true
                        exclusiveMinimum: true
                        type: number
                        description: The factor by which the step schedule multiplies the rate at each
                          milestone. Defaults to 0.1.
                        minimum: 0
                        maximum: 1
                      rampUp:
                        maximum: 1
                        minimum: 0
                        type: number
                        description: The length of the learning-rate warm-up, as a fraction of the trial.
                          During it, the rate rises from 0 to that of the schedule.
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: only step has milestones and a factor
                      rule: has(self.name) && self.name in ['step'] || !(has(self.milestones) || has(self.factor))
                    description: The learning-rate schedule of each trial. Defaults to cosine. If you
                      set a schedule, it updates the rate once an epoch, unless its interval is Step.
                  maxGradientNorm:
                    minimum: 0
                    type: number
                    description: Gradients are clipped to this norm. The norm includes weight decay,
                      except with AdamW. 0 turns clipping off.
                  microBatchSize:
                    maximum: 65536
                    minimum: 2
                    type: integer
                    description: The largest number of images on a GPU at once. A larger batch is split
                      into parts, whose gradients are accumulated. Batch norm sees one part at a time.
                  precision:
                    enum:
                    - Float32
                    - BFloat16
                    type: string
                    description: The precision of the network's computations during training. Defaults
                      to BFloat16 on a GPU or a CPU that has instructions for it. Weights, losses and
                      scores are always Float32.
                  compilation:
                    enum:
                    - Eager
                    - CudaGraph
                    type: string
                    description: How training steps run. Defaults to Eager. CudaGraph captures a step
                      once and replays it. A trial that cannot be captured says why in its log.
                  balanceClasses:
                    type: boolean
                    description: Whether every class is sampled equally often. An epoch keeps its length.
                      Defaults to true for a classifier's balancedAccuracy and f1, unless the data comes
                      from a factory.
                  labeledShare:
                    exclusiveMinimum: true
                    maximum: 0.9
                    type: number
                    description: The smallest fraction of labelled images in a batch. Defaults to 0.16.
                      Only SemiSupervised takes this field.
                    minimum: 0
                  loss:
                    properties:
                      factory:
                        description: 'Your own function, as MODULE:FUNCTION, that returns the loss: a
                          callable that takes the outputs and the labels.'
                        maxLength: 256
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                        type: string
                      args:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Keyword arguments for the factory.
                    required:
                    - factory
                    type: object
                    description: Your own loss, to use instead of cross-entropy.
                  selectEpoch:
                    description: The epoch whose score and weights become the trial's result. Defaults
                      to Best, or to Auto for a script. With Auto, the study detects which epoch the
                      script saved. For a script, Best and Last apply only where that cannot be detected.
                    enum:
                    - Best
                    - Last
                    - Auto
                    type: string
                  augmentation:
                    properties:
                      cropPadding:
                        default: 0
                        description: The number of black pixels that are added on each side before a
                          random crop.
                        maximum: 256
                        minimum: 0
                        type: integer
                      flip:
                        default: false
                        description: 'Whether half of the images are flipped horizontally. Some tasks
                          do more: see `task`.'
                        type: boolean
                      cutout:
                        default: 0
                        description: The side, in pixels, of a random square that is blanked in each
                          image.
                        maximum: 4096
                        minimum: 0
                        type: integer
                      policy:
                        properties:
                          augSearch:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The name of an AugSearch in the same namespace. The study waits
                              for its policy.
                          uri:
                            maxLength: 1024
                            minLength: 1
                            type: string
                            description: The s3:// URI of a policy.json or, with `boss run`, its path.
                              The file is read only once.
                          name:
                            enum:
                            - autoaugment
                            - trivialaugment
                            type: string
                            description: The name of a published policy, as torchvision defines it.
                          subPolicies:
                            items:
                              items:
                                properties:
                                  op:
                                    description: The image operation to apply.
                                    enum:
                                    - ShearX
                                    - ShearY
                                    - TranslateX
                                    - TranslateY
                                    - Rotate
                                    - Solarize
                                    - Posterize
                                    - Contrast
                                    - Color
                                    - Brightness
                                    - Sharpness
                                    - AutoContrast
                                    - Invert
                                    - Equalize
                                    type: string
                                  probability:
                                    description: The probability that the operation is applied.
                                    maximum: 1
                                    minimum: 0
                                    type: number
                                  magnitude:
                                    description: The strength of the operation. AutoContrast, Invert
                                      and Equalize ignore it.
                                    maximum: 10
                                    minimum: 0
                                    type: number
                                required:
                                - op
                                - probability
                                - magnitude
                                type: object
                              maxItems: 2
                              minItems: 1
                              type: array
                            maxItems: 160
                            minItems: 1
                            type: array
                            description: The policy written inline, in the form that an AugSearch shows
                              in its status.
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .name
                          message: give exactly one of augSearch, uri, name and subPolicies
                          rule: '[has(self.augSearch), has(self.uri), has(self.name), has(self.subPolicies)].exists_one(holds,
                            holds)'
                        - fieldPath: .uri
                          message: must be s3://BUCKET/KEY or a path
                          rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]+/.'')'
                        description: An augmentation policy of colour and geometry operations. It is
                          applied before crop, flip and Cutout.
                    type: object
                    default:
                      cropPadding: 0
                      flip: false
                      cutout: 0
                    description: The data augmentation of the training images.
                  fineTuning:
                    type: boolean
                    description: Whether to use the defaults that suit pretrained weights. Defaults to
                      true if the model has such weights. Only a BossStudy takes this field.
                type: object
                x-kubernetes-validations:
                - fieldPath: .schedule.milestones
                  message: must be below training.epochs
                  rule: '!has(self.schedule) || !has(self.schedule.milestones) || self.schedule.milestones.all(m,
                    m < (has(self.epochs) ? self.epochs : 164))'
                default:
                  augmentation:
                    cropPadding: 0
                    cutout: 0
                    flip: false
                description: How each trial trains.
              metric:
                properties:
                  name:
                    description: 'The name of the metric. The built-in tasks offer accuracy (Maximize),
                      balancedAccuracy (Maximize), f1 (Maximize), auc (Maximize), loss (Minimize), meanAveragePrecision
                      (Maximize), mae (Minimize), rmse (Minimize), r2 (Maximize), pq (Maximize), mpq
                      (Maximize). Defaults to the task''s own: accuracy for Classification, meanAveragePrecision
                      for MultiLabel, mae for Regression, accuracy for SemiSupervised, pq for InstanceSegmentation.
                      If the largest class has at least four times the images of the smallest, a BossStudy
                      takes balancedAccuracy in place of accuracy. Your own task, trainer or script may
                      report any metric, and its default name is accuracy.'
                    maxLength: 63
                    minLength: 1
                    type: string
                  goal:
                    enum:
                    - Maximize
                    - Minimize
                    type: string
                    description: Whether higher or lower scores are better. Set it only for your own
                      task, trainer or script.
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: must be accuracy, balancedAccuracy, f1, auc, loss, meanAveragePrecision, mae,
                    rmse, r2, pq or mpq; or a metric of your own, with a goal
                  rule: has(self.name) && self.name in ['accuracy', 'balancedAccuracy', 'f1', 'auc',
                    'loss', 'meanAveragePrecision', 'mae', 'rmse', 'r2', 'pq', 'mpq'] || has(self.goal)
                    || !has(self.name)
                default: {}
                description: The metric by which epochs and trials are ranked.
              parameters:
                additionalProperties:
                  description: A range (`min` and `max`), a list of `values` or `choices`, a `switch`,
                    or one `value`.
                  properties:
                    min:
                      type: number
                      description: The lower bound of a range, inclusive.
                    max:
                      type: number
                      description: The upper bound of a range, inclusive.
                    scale:
                      enum:
                      - Linear
                      - Log
                      - ReverseLog
                      type: string
                      description: The scale on which a range is sampled. Defaults to Linear. ReverseLog
                        is log-uniform in 1 - x, which suits momentum.
                    values:
                      items:
                        type: number
                      maxItems: 64
                      minItems: 1
                      type: array
                      description: The numbers to choose from. If all are whole numbers, trials get integers,
                        unless type is Float.
                    choices:
                      items:
                        maxLength: 256
                        pattern: ^[^\x00]*$
                        type: string
                      maxItems: 64
                      minItems: 1
                      type: array
                      description: The strings to choose from.
                    switch:
                      maxLength: 256
                      minLength: 1
                      pattern: ^[^\x00]*$
                      type: string
                      description: A script's flag that is either passed or left out, such as --amp.
                        The parameter's value is true or false.
                    value:
                      type: number
                      description: A fixed value, which every trial gets.
                    type:
                      enum:
                      - Integer
                      - Float
                      type: string
                      description: The numeric type. Integer restricts a parameter of your own to whole
                        numbers. With Float, trials get a whole number as 1.0 instead of 1.
                    step:
                      exclusiveMinimum: true
                      type: number
                      description: The step of a Linear range. Only min, min + step and so on are sampled.
                        If min and step are whole numbers, trials get integers.
                      minimum: 0
                    when:
                      maxProperties: 8
                      minProperties: 1
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: 'Makes the parameter conditional. A trial has it only if each parameter
                        named here has one of the listed values, as in {optimizer: [sgd]} or, for a switch,
                        {amp: [true]}.'
                    shapesNetwork:
                      type: boolean
                      description: Set this to true if the parameter changes the network's architecture.
                        A trial that starts from a student then keeps the student's value, so that the
                        weights fit.
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .value
                    message: give exactly one of a range (min and max), values, choices, switch or value
                    rule: '[has(self.min) || has(self.max), has(self.values), has(self.choices), has(self.switch),
                      has(self.value)].exists_one(holds, holds)'
                  - fieldPath: .max
                    message: a range needs both min and max, with min below max
                    rule: has(self.min) == has(self.max) && (!has(self.min) || self.min < self.max)
                  - fieldPath: .scale
                    message: only a range has a scale
                    rule: has(self.min) || !has(self.scale)
                  - fieldPath: .min
                    message: a Log range must lie above 0
                    rule: '!has(self.scale) || self.scale != ''Log'' || !has(self.min) || self.min >
                      0.0'
                  - fieldPath: .max
                    message: a ReverseLog range must lie below 1
                    rule: '!has(self.scale) || self.scale != ''ReverseLog'' || !has(self.max) || self.max
                      < 1.0'
                  - fieldPath: .type
                    message: an Integer takes whole numbers of up to 15 digits, on a Linear or Log scale
                    rule: '!has(self.type) || self.type != ''Integer'' || (!has(self.scale) || self.scale
                      != ''ReverseLog'') && (!has(self.min) || [self.min].all(x, x > -1e15 && x < 1e15
                      && x == double(int(x)))) && (!has(self.max) || [self.max].all(x, x > -1e15 && x
                      < 1e15 && x == double(int(x)))) && (!has(self.value) || [self.value].all(x, x >
                      -1e15 && x < 1e15 && x == double(int(x)))) && (!has(self.values) || self.values.all(x,
                      x > -1e15 && x < 1e15 && x == double(int(x))))'
                  - fieldPath: .step
                    message: an Integer takes a whole step
                    rule: '!has(self.type) || self.type != ''Integer'' || !has(self.step) || self.step
                      < 1e15 && self.step == double(int(self.step))'
                  - fieldPath: .type
                    message: 'only numbers have a type: choices are strings, and a switch is true or
                      false'
                    rule: '!(has(self.type) && (has(self.choices) || has(self.switch)))'
                  - fieldPath: .step
                    message: only a Linear range has a step, which must fit into it 1 to 1e9 times
                    rule: '!has(self.step) || has(self.min) && has(self.max) && (!has(self.scale) ||
                      self.scale == ''Linear'') && [(self.max - self.min) / self.step].all(n, n > 0.999999
                      && n <= 1e9)'
                default: {}
                description: The search space, by parameter name. By default it has learningRate, momentum,
                  weightDecay, batchSize and alpha, which is the weight of the label loss in trials that
                  have a teacher. An entry replaces the whole default of that name. Your own code may
                  take other parameters, and a script has only those that you list. The built-in trainer
                  also reads optimizer, with choices among sgd, adam and adamw. For Classification it
                  reads shift, resizedCrop, colorJitter, cutout, labelSmoothing, mixup, layerDecay, freezeBackbone
                  and freezeBatchNorm as well.
                maxProperties: 32
                type: object
              trials:
                properties:
                  parallel:
                    default: 8
                    description: The number of trials that run at once. Match it to the GPUs that the
                      study can get.
                    maximum: 256
                    minimum: 1
                    type: integer
                  nodes:
                    maximum: 64
                    minimum: 1
                    type: integer
                    description: The number of pods that train each trial together, each with the study's
                      resources. Defaults to 1. It cannot change once a trial has a score.
                  timeoutSeconds:
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    description: A trial is pruned once it has run for this many seconds. Time in a queue
                      does not count.
                  maxFailed:
                    maximum: 10000
                    minimum: 0
                    type: integer
                    description: The study fails once more than this many trials have failed. If left
                      out, the study is blocked instead, after three failures or a tenth of the planned
                      trials, whichever is more.
                  targetScore:
                    type: number
                    description: The search stops once a trial reaches this score. In an AugSearch, this
                      applies to each run separately.
                  patience:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: The search stops once this many trials in a row have not beaten the
                      best. Warm-up trials count only if distillation is off. In an AugSearch, this applies
                      to each run, after its initial trials.
                  total:
                    description: The number of trials in the warm-up and distillation stages together.
                      Defaults to 128. Raising it extends a finished study. With a budget it is an upper
                      limit.
                    maximum: 10000
                    minimum: 1
                    type: integer
                  warmup:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: The number of trials that train from scratch before distillation starts.
                      Defaults to a quarter of total, and at least 2. More run if there are too few checkpoints
                      to serve as students and teachers.
                  first:
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    description: Parameter values for the first trials, one entry for each, such as the
                      best values that you know. Parameters that an entry leaves out are sampled.
                type: object
                x-kubernetes-validations:
                - fieldPath: .warmup
                  message: must not exceed total
                  rule: '!has(self.warmup) || self.warmup <= (has(self.total) ? self.total : 128)'
                - fieldPath: .first
                  message: must not list more trials than total
                  rule: '!has(self.first) || !has(self.total) || size(self.first) <= self.total'
                default:
                  parallel: 8
                description: How many trials run, and when the study ends early.
              seed:
                default: 0
                description: The seed from which every trial's seed is derived.
                exclusiveMaximum: true
                minimum: 0
                type: integer
                maximum: 2147483648
              trainer:
                properties:
                  image:
                    maxLength: 512
                    minLength: 1
                    type: string
                    description: The image of trial pods. Defaults to the chart's trainer image. It cannot
                      change once a trial has a score.
                  command:
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: A command to run instead of the built-in trainer. It must follow the
                      trial contract.
                type: object
                default: {}
                description: The image and the command that run trials.
              resources:
                properties:
                  limits:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: 'The container''s resource limits, such as nvidia.com/gpu: 1.'
                  requests:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: 'The container''s resource requests, such as cpu: 2.'
                type: object
                description: The resources of the trainer container. They replace the chart's default
                  as a whole, so {} requests no GPU.
              podTemplate:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: A pod template that is merged over that of every Job. The container is named
                  trainer.
              jobMetadata:
                properties:
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    default: {}
                    description: Labels for every Job, such as kueue.x-k8s.io/queue-name.
                    maxProperties: 32
                    type: object
                  annotations:
                    additionalProperties:
                      maxLength: 4096
                      type: string
                    default: {}
                    description: Annotations for every Job.
                    maxProperties: 32
                    type: object
                type: object
                description: Labels and annotations for every Job. The study's own labels and annotations
                  are never copied.
              workers:
                properties:
                  enabled:
                    default: true
                    description: Whether trials run in workers. Set it to false to give each attempt
                      its own Job, even in a study with a budget.
                    type: boolean
                  trialsPerGpu:
                    default: 1
                    description: The number of trials that one worker runs at once. trials.parallel still
                      limits the total.
                    maximum: 32
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - fieldPath: .trialsPerGpu
                  message: only workers share a GPU
                  rule: self.enabled || self.trialsPerGpu == 1
                description: Runs trials in workers, which are Jobs that keep their GPUs from one trial
                  to the next. A study with a budget uses workers by default, unless its trials have
                  several nodes.
              suspend:
                default: false
                description: Set this to true to stop the running trials and start no others. They keep
                  their progress, and resume when it is false again.
                type: boolean
              activeDeadlineSeconds:
                maximum: 1000000000
                minimum: 1
                type: integer
                description: The search stops, and keeps its best result so far, once trials have been
                  running for this many seconds. Time with no running trial does not count, and time
                  with several counts once.
              studyId:
                maxLength: 80
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: The study's ID in the database and the store. A new resource resumes a deleted
                  one if it has the same ID and settings. If left out, the operator derives an ID from
                  the name and the UID, and records it in the annotation boss-operator.dev/study-id.
              deletionPolicy:
                default: Retain
                description: What happens to the study's trials and files, including its results, when
                  the resource is deleted. Retain keeps them, and Delete removes them.
                enum:
                - Retain
                - Delete
                type: string
              budget:
                properties:
                  epochs:
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    description: The total number of epochs for all trials. Each teacher adds a third
                      to the cost of an epoch.
                  gpuHours:
                    exclusiveMinimum: true
                    maximum: 1000000
                    type: number
                    description: 'The total GPU hours: the time for which GPUs are held, multiplied by
                      their number. Without GPUs, each trial or worker counts as one GPU.'
                    minimum: 0
                type: object
                x-kubernetes-validations:
                - fieldPath: .epochs
                  message: give either epochs or gpuHours
                  rule: '[has(self.epochs), has(self.gpuHours)].exists_one(holds, holds)'
                description: The compute that the study may spend. The study then decides how many trials
                  to run, how long each is and which have a teacher. Raising it extends a finished study.
              continueFrom:
                properties:
                  study:
                    description: The name of the earlier BossStudy. It must be in the same namespace
                      or, with `boss run`, in the same folder.
                    maxLength: 80
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - study
                type: object
                description: An earlier study of the same model to build on. Warm-up trials then start
                  from its best checkpoints and its best parameters instead of from scratch.
              sampler:
                properties:
                  name:
                    default: tpe
                    description: The search algorithm. tpe is Optuna's tree-structured Parzen estimator,
                      gp is a Gaussian process, smac is SMAC's random forest, and random is random search.
                    enum:
                    - tpe
                    - gp
                    - smac
                    - random
                    type: string
                  options:
                    properties:
                      multivariate:
                        type: boolean
                        description: Whether tpe models the parameters jointly. Defaults to true. The
                          BOSS paper uses false.
                      constantLiar:
                        type: boolean
                        description: Whether tpe avoids values close to those of running trials. Defaults
                          to true. The BOSS paper uses false.
                      startupTrials:
                        default: 10
                        description: The number of trials in each stage that are sampled before the sampler
                          starts to use scores.
                        maximum: 10000
                        minimum: 1
                        type: integer
                    type: object
                    description: Settings of the chosen sampler. If left out in a study with a budget,
                      startupTrials is 6.
                type: object
                x-kubernetes-validations:
                - fieldPath: .options
                  message: the random sampler has no options
                  rule: '!(has(self.name) && self.name in [''random''] && has(self.options))'
                - fieldPath: .options
                  message: only tpe has multivariate and constantLiar
                  rule: has(self.name) && self.name in ['tpe'] || !(has(self.options) && has(self.options.multivariate)
                    || has(self.options) && has(self.options.constantLiar))
                default:
                  name: tpe
                description: The algorithm that suggests each trial's parameters.
              distillation:
                properties:
                  enabled:
                    default: true
                    description: Set this to false for a plain hyperparameter search, in which every
                      trial is a warm-up trial.
                    type: boolean
                  topK:
                    default: 8
                    description: The size of the pool, which holds the best checkpoints of both stages.
                      Students and teachers are chosen from it.
                    maximum: 64
                    minimum: 1
                    type: integer
                  loss:
                    properties:
                      name:
                        default: mse
                        description: The distillation loss. mse and kl compare the outputs of student
                          and teacher. fitnets and attention compare their feature maps.
                        enum:
                        - mse
                        - kl
                        - fitnets
                        - attention
                        type: string
                      temperature:
                        exclusiveMinimum: true
                        maximum: 1000
                        type: number
                        description: The softmax temperature of kl. Defaults to 4.
                        minimum: 0
                      weight:
                        exclusiveMinimum: true
                        type: number
                        description: The factor by which a feature loss is multiplied. Defaults to 100
                          for fitnets and 1000 for attention.
                        minimum: 0
                      taps:
                        items:
                          maxLength: 256
                          minLength: 1
                          type: string
                        maxItems: 16
                        minItems: 1
                        type: array
                        description: The modules whose (N, C, H, W) outputs fitnets and attention compare,
                          by their names in named_modules(). Their losses are summed. For a built-in
                          classifier, the default is the ends of three groups of layers, of which fitnets
                          uses only the middle one.
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .temperature
                      message: only kl has a temperature
                      rule: has(self.name) && self.name in ['kl'] || !has(self.temperature)
                    - fieldPath: .name
                      message: only fitnets and attention have a weight and taps
                      rule: has(self.name) && self.name in ['fitnets', 'attention'] || !(has(self.weight)
                        || has(self.taps))
                    description: The distillation term of the loss, which has the weight 1 - alpha. Defaults
                      to mse. With a budget, the built-in trainer and a task that has classes, it defaults
                      to kl at temperature 2.
                  student:
                    default: Pool
                    description: Where a trial's initial weights come from. Pool starts from a checkpoint
                      in the pool, and Fresh starts as a warm-up trial does.
                    enum:
                    - Pool
                    - Fresh
                    type: string
                  teacher:
                    default: Pool
                    description: Where a trial's teacher comes from. Pool takes a checkpoint from the
                      pool, and None trains without a teacher. Previous takes the preceding trial, so
                      trials run one at a time. Student takes the checkpoint that the trial starts from.
                    enum:
                    - Pool
                    - None
                    - Previous
                    - Student
                    type: string
                  startup:
                    description: How the distillation stage samples parameters until its sampler has
                      startupTrials results. Random samples the whole space, as the BOSS paper does.
                      NearStudent adds Gaussian noise to each of the student's parameters, with a standard
                      deviation of a tenth of its range. Defaults to Random, or to NearStudent with a
                      budget.
                    enum:
                    - Random
                    - NearStudent
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .topK
                  message: must be at least 2, as student and teacher are different members of the pool
                  rule: self.topK >= 2 || self.student != 'Pool' || self.teacher != 'Pool'
                - fieldPath: .teacher
                  message: a Fresh student needs the teacher Pool or Previous. For a plain search, set
                    enabled to false instead
                  rule: has(self.student) && self.student in ['Pool'] || has(self.teacher) && self.teacher
                    in ['Pool', 'Previous']
                - fieldPath: .startup
                  message: a Fresh student has no parameters to stay near
                  rule: has(self.student) && self.student in ['Pool'] || !(has(self.startup) && self.startup
                    in ['NearStudent'])
                - fieldPath: .loss
                  message: with no teacher there is nothing to distil
                  rule: '!(has(self.teacher) && self.teacher in [''None''] && has(self.loss) && has(self.loss.name)
                    && self.loss.name in [''kl'', ''fitnets'', ''attention''])'
                default:
                  enabled: true
                  topK: 8
                  student: Pool
                  teacher: Pool
                description: How trials after the warm-up build on earlier ones. Each can start from
                  one checkpoint, its student, and distil from another, its teacher.
              pruner:
                properties:
                  name:
                    description: The pruning algorithm. median stops a trial that scores worse than the
                      median of the successful trials at the same epoch. hyperband keeps the best third
                      at minEpochs, at three times that, and so on. Some of its trials skip the early
                      checks.
                    enum:
                    - median
                    - hyperband
                    type: string
                  minEpochs:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: No trial is pruned before this epoch. Defaults to a ninth of training.epochs.
                required:
                - name
                type: object
                description: Stops unpromising trials early. If left out, every trial runs to its last
                  epoch.
              export:
                properties:
                  formats:
                    default:
                    - safetensors
                    description: The file formats to export. safetensors is written even if it is not
                      listed.
                    items:
                      enum:
                      - safetensors
                      - onnx
                      type: string
                    maxItems: 2
                    type: array
                  uri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: An s3:// prefix or a folder to which the exported files are also copied.
                type: object
                x-kubernetes-validations:
                - fieldPath: .uri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]'')'
                default:
                  formats:
                  - safetensors
                description: How the best network, the winner, is exported. Editing this exports it again.
            type: object
            x-kubernetes-validations:
            - fieldPath: .parameters
              message: 'kubectl reads a name such as n, y, no or on as true or false: put quotes around
                it'
              rule: '!(''true'' in self.parameters || ''false'' in self.parameters)'
            - fieldPath: .dataset
              message: is required, unless the study runs a script
              rule: has(self.script) || has(self.dataset)
            - fieldPath: .parameters
              message: 'a switch is an argument of a script: without one, use values: [0, 1]'
              rule: has(self.script) || self.parameters.all(name, !has(self.parameters[name].switch))
            - fieldPath: .training.selectEpoch
              message: 'Auto is for a script: the built-in trainer keeps the Best or the Last'
              rule: has(self.script) || !has(self.training.selectEpoch) || self.training.selectEpoch
                != 'Auto'
            - fieldPath: .script.command
              message: each of at most 64 placeholders must name a parameter, or one of epochs, steps,
                seed, trial, alpha, dir, student, teacher, nodes, nodeRank, masterAddr, masterPort
              rule: '!has(self.script) || ([self.script.command.join('' '').findAll(''[$][{][A-Za-z_][-.A-Za-z0-9_]*[}]|[{][{][A-Za-z_][-.A-Za-z0-9_]*[}][}]|[{][A-Za-z_][-.A-Za-z0-9_]*[}]'')].all(found,
                size(found) <= 64 && [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
                19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40,
                41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
                63].all(i, i >= size(found) || found[i].startsWith(''$'') || found[i].startsWith(''{{'')
                || found[i] in [''{epochs}'', ''{steps}'', ''{seed}'', ''{trial}'', ''{alpha}'', ''{dir}'',
                ''{student}'', ''{teacher}'', ''{nodes}'', ''{nodeRank}'', ''{masterAddr}'', ''{masterPort}'']
                || self.parameters.exists(name, found[i] == ''{'' + name + ''}''))))'
            - fieldPath: .parameters
              message: 'dir, student and teacher are paths that the study gives: choose other names'
              rule: '!has(self.script) || (self.parameters.all(name, !(name in [''dir'', ''student'',
                ''teacher''])))'
            - fieldPath: .script.checkpoint
              message: name the model's file or folder, which later trials get as {student} or {teacher}
              rule: '!has(self.script) || (has(self.script.checkpoint) || !has(self.script.warmStart)
                && !(self.script.command.exists(word, word.matches(''(^|[^${])[{](student|teacher)[}]''))
                || has(self.script.files) && self.script.files.exists(name, self.script.files[name].matches(''(^|[^${])[{](student|teacher)[}]''))
                || has(self.script.warmStart) && has(self.script.warmStart.args) && self.script.warmStart.args.exists(w,
                w.matches(''(^|[^${])[{](student|teacher)[}]'')) || has(self.script.resume) && self.script.resume.args.exists(word,
                word.matches(''(^|[^${])[{](student|teacher)[}]''))))'
            - fieldPath: .distillation
              message: a Fresh student, and the teachers Previous and Student, need {teacher} in the
                command
              rule: '!has(self.script) || (self.distillation.student == ''Pool'' && self.distillation.teacher
                in [''Pool'', ''None''] || (self.script.command.exists(word, word.matches(''(^|[^${])[{]teacher[}]''))
                || has(self.script.files) && self.script.files.exists(name, self.script.files[name].matches(''(^|[^${])[{]teacher[}]''))
                || has(self.script.warmStart) && has(self.script.warmStart.args) && self.script.warmStart.args.exists(w,
                w.matches(''(^|[^${])[{]teacher[}]'')) || has(self.script.resume) && self.script.resume.args.exists(word,
                word.matches(''(^|[^${])[{]teacher[}]''))))'
            - fieldPath: .parameters.alpha
              message: must be from 0 to 1
              rule: '!has(self.script) || (!(self.script.command.exists(word, word.matches(''(^|[^${])[{]teacher[}]''))
                || has(self.script.files) && self.script.files.exists(name, self.script.files[name].matches(''(^|[^${])[{]teacher[}]''))
                || has(self.script.warmStart) && has(self.script.warmStart.args) && self.script.warmStart.args.exists(w,
                w.matches(''(^|[^${])[{]teacher[}]'')) || has(self.script.resume) && self.script.resume.args.exists(word,
                word.matches(''(^|[^${])[{]teacher[}]''))) || (!(''alpha'' in self.parameters) || (!has(self.parameters[''alpha''].choices)
                && !has(self.parameters[''alpha''].switch) && (!has(self.parameters[''alpha''].min) ||
                [self.parameters[''alpha''].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].max)
                || [self.parameters[''alpha''].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].value)
                || [self.parameters[''alpha''].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].values)
                || self.parameters[''alpha''].values.all(x, x >= 0.0 && x <= 1.0)))))'
            - fieldPath: .training
              message: a script takes only epochs and selectEpoch
              rule: '!has(self.script) || ([self.training].all(t, (!has(t.optimizer) || t.optimizer.name
                == ''sgd'' && !t.optimizer.nesterov) && (!has(t.schedule) || t.schedule.name == ''cosine''
                && t.schedule.interval == ''Epoch'' && !has(t.schedule.rampUp)) && !has(t.fineTuning)
                && !(has(t.maxGradientNorm) || has(t.microBatchSize) || has(t.precision) || has(t.compilation)
                || has(t.balanceClasses) || has(t.labeledShare) || has(t.loss)) && [t.augmentation].all(a,
                a.cropPadding == 0 && a.cutout == 0 && !a.flip && !has(a.policy))))'
            - fieldPath: .dataset
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (!has(self.dataset))'
            - fieldPath: .model
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (!has(self.model))'
            - fieldPath: .task
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (self.task == ''Classification'')'
            - fieldPath: .trainer
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (!has(self.trainer.image) && !has(self.trainer.command))'
            - fieldPath: .distillation.loss
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (!has(self.distillation.loss) || self.distillation.loss.name
                == ''mse'')'
            - fieldPath: .export.formats
              message: 'a script takes care of this itself: leave it out'
              rule: '!has(self.script) || (!(''onnx'' in self.export.formats))'
            - fieldPath: .script.command
              message: a budget sets each trial's length through {epochs} or {steps}, so the command
                or a file needs one, and no parameter may have that name
              rule: '!has(self.script) || (!has(self.budget) || !(''epochs'' in self.parameters) && ((self.script.command.exists(word,
                word.matches(''(^|[^${])[{]epochs[}]'')) || has(self.script.files) && self.script.files.exists(name,
                self.script.files[name].matches(''(^|[^${])[{]epochs[}]''))) || has(self.script.steps)
                && (self.script.command.exists(word, word.matches(''(^|[^${])[{]steps[}]'')) || has(self.script.files)
                && self.script.files.exists(name, self.script.files[name].matches(''(^|[^${])[{]steps[}]'')))))'
            - fieldPath: .model
              message: needs a name or a factory unless the study has a budget, within which it chooses
                one
              rule: has(self.script) || !has(self.dataset) || (!(!(has(self.model) && has(self.model.name)
                || has(self.model) && has(self.model.factory))) || has(self.budget))
            - fieldPath: .model
              message: needs a name or a factory for a trainer of your own
              rule: has(self.script) || !has(self.dataset) || (!(!(has(self.model) && has(self.model.name)
                || has(self.model) && has(self.model.factory))) || !(has(self.trainer) && has(self.trainer.command)))
            - fieldPath: .model
              message: needs a name or a factory unless the task is Classification, MultiLabel or Regression
              rule: has(self.script) || !has(self.dataset) || (!(!(has(self.model) && has(self.model.name)
                || has(self.model) && has(self.model.factory))) || has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'])
            - fieldPath: .model
              message: 'needs a name or a factory with dataset.factory, training.loss, selectOn: Test
                or fineTuning: false'
              rule: has(self.script) || !has(self.dataset) || (!(!(has(self.model) && has(self.model.name)
                || has(self.model) && has(self.model.factory))) || ((!(has(self.dataset) && has(self.dataset.factory)
                || has(self.training) && has(self.training.loss))) && !(has(self.dataset) && has(self.dataset.selectOn)
                && self.dataset.selectOn in ['Test'])) && (has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.training) && has(self.training.fineTuning))))
            - fieldPath: .model.name
              message: must be convnet, alexnet, vgg11, vgg16, resnet20, resnet56, cnn13, wrn-D-K (D
                is 10, 16, 22 ... 100; K up to 16), shake-26-2xWd (W up to 199), hovernet, hovernet-fast,
                hovernet-small, torchvision/NAME or timm/NAME
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer.command) || !(has(self.model)
                && has(self.model.name)) || self.model.name.matches('^(convnet|alexnet|vgg11|vgg16|resnet20|resnet56|cnn13|wrn-(10|16|22|28|34|40|46|52|58|64|70|76|82|88|94|100)-([1-9]|1[0-6])|shake-26-2x([1-9][0-9]?|1[0-9][0-9])d|hovernet|hovernet-fast|hovernet-small|(torchvision|timm)/[A-Za-z0-9_]+([.][-A-Za-z0-9_]+)?)$'))
            - fieldPath: .metric.goal
              message: a task of your own needs a goal, and a built-in one takes none
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || [has(self.metric) && has(self.metric.goal), !(has(self.task) && self.task.matches(':'))].exists_one(holds,
                holds))
            - fieldPath: .training.loss
              message: 'only Classification takes a loss: other tasks bring their own'
              rule: has(self.script) || !has(self.dataset) || (has(self.task) && self.task in ['Classification']
                || !(has(self.training) && has(self.training.loss)))
            - fieldPath: .training.augmentation
              message: a data set from a factory augments its own items
              rule: has(self.script) || !has(self.dataset) || (!(has(self.dataset) && has(self.dataset.factory))
                || !(has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.cropPadding)
                && self.training.augmentation.cropPadding > 0 || has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.cutout) && self.training.augmentation.cutout > 0 ||
                has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.policy)
                || has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.flip)
                && self.training.augmentation.flip))
            - fieldPath: .metric.name
              message: Classification needs accuracy, balancedAccuracy, f1, auc or loss
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Classification']) || has(self.metric) && has(self.metric.name)
                && self.metric.name in ['accuracy', 'balancedAccuracy', 'f1', 'auc', 'loss'] || !(has(self.metric)
                && has(self.metric.name)))
            - fieldPath: .metric.name
              message: MultiLabel needs meanAveragePrecision, auc, f1 or loss
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['MultiLabel']) || has(self.metric) && has(self.metric.name)
                && self.metric.name in ['meanAveragePrecision', 'auc', 'f1', 'loss'] || !(has(self.metric)
                && has(self.metric.name)))
            - fieldPath: .dataset.index
              message: MultiLabel reads its labels from an index
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['MultiLabel']) || has(self.dataset) && has(self.dataset.index))
            - fieldPath: .dataset.labelNoise
              message: MultiLabel has no single class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['MultiLabel']) || !(has(self.dataset) && has(self.dataset.labelNoise)))
            - fieldPath: .training.balanceClasses
              message: MultiLabel has no single class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['MultiLabel']) || !(has(self.training) && has(self.training.balanceClasses)))
            - fieldPath: .parameters
              message: MultiLabel takes no labelSmoothing
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['MultiLabel']) || !(has(self.parameters) && ['labelSmoothing'].exists(key,
                key in self.parameters)))
            - fieldPath: .metric.name
              message: Regression needs mae, rmse or r2
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Regression']) || has(self.metric) && has(self.metric.name)
                && self.metric.name in ['mae', 'rmse', 'r2'] || !(has(self.metric) && has(self.metric.name)))
            - fieldPath: .dataset.index
              message: Regression reads its labels from an index
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Regression']) || has(self.dataset) && has(self.dataset.index))
            - fieldPath: .dataset.labelNoise
              message: Regression has no single class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Regression']) || !(has(self.dataset) && has(self.dataset.labelNoise)))
            - fieldPath: .training.balanceClasses
              message: Regression has no single class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Regression']) || !(has(self.training) && has(self.training.balanceClasses)))
            - fieldPath: .parameters
              message: Regression takes no labelSmoothing
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['Regression']) || !(has(self.parameters) && ['labelSmoothing'].exists(key,
                key in self.parameters)))
            - fieldPath: .metric.name
              message: SemiSupervised needs accuracy, balancedAccuracy, f1, auc or loss
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['SemiSupervised']) || has(self.metric) && has(self.metric.name)
                && self.metric.name in ['accuracy', 'balancedAccuracy', 'f1', 'auc', 'loss'] || !(has(self.metric)
                && has(self.metric.name)))
            - fieldPath: .task
              message: SemiSupervised needs dataset.labeledSamples or dataset.unlabeledUri, and no other
                task takes them
              rule: has(self.script) || !has(self.dataset) || ([!(has(self.task) && self.task in ['SemiSupervised']),
                has(self.dataset) && has(self.dataset.labeledSamples) || has(self.dataset) && has(self.dataset.unlabeledUri)].exists_one(holds,
                holds))
            - fieldPath: .training.labeledShare
              message: only SemiSupervised has unlabelled images
              rule: has(self.script) || !has(self.dataset) || (has(self.task) && self.task in ['SemiSupervised']
                || !(has(self.training) && has(self.training.labeledShare)))
            - fieldPath: .model.name
              message: InstanceSegmentation needs hovernet, hovernet-fast, hovernet-small or a factory
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || has(self.model) && has(self.model.name)
                && self.model.name in ['hovernet', 'hovernet-fast', 'hovernet-small'] || !(has(self.model)
                && has(self.model.name)))
            - fieldPath: .model.name
              message: 'this network is for task: InstanceSegmentation'
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || has(self.task) && self.task in ['InstanceSegmentation'] || !(has(self.model) && has(self.model.name)
                && self.model.name in ['hovernet', 'hovernet-fast', 'hovernet-small']))
            - fieldPath: .metric.name
              message: InstanceSegmentation needs pq or mpq
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || has(self.metric) &&
                has(self.metric.name) && self.metric.name in ['pq', 'mpq'] || !(has(self.metric) && has(self.metric.name)))
            - fieldPath: .dataset.types
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || has(self.task) && self.task in ['InstanceSegmentation'] || !(has(self.dataset) &&
                has(self.dataset.types)))
            - fieldPath: .model.patch
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || has(self.task) && self.task in ['InstanceSegmentation'] || !(has(self.model) && has(self.model.patch)))
            - fieldPath: .metric.name
              message: InstanceSegmentation needs dataset.types for mpq
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.metric) &&
                has(self.metric.name) && self.metric.name in ['mpq']) || has(self.dataset) && has(self.dataset.types))
            - fieldPath: .model.patch
              message: InstanceSegmentation has a fixed patch with hovernet and hovernet-fast, and no
                margin with hovernet-small
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.model) &&
                has(self.model.patch) && has(self.model) && has(self.model.name)) || has(self.model)
                && has(self.model.name) && self.model.name in ['hovernet-small'] && !(has(self.model)
                && has(self.model.patch) && has(self.model.patch.margin) && self.model.patch.margin >
                0))
            - fieldPath: .training.augmentation
              message: InstanceSegmentation cuts patches at random, and takes only flip
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.training)
                && has(self.training.augmentation) && has(self.training.augmentation.cropPadding) &&
                self.training.augmentation.cropPadding > 0 || has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.cutout) && self.training.augmentation.cutout > 0 ||
                has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.policy)))
            - fieldPath: .dataset.name
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.dataset)
                && has(self.dataset.name)))
            - fieldPath: .dataset.index
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.dataset)
                && has(self.dataset.index)))
            - fieldPath: .dataset.factory
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.dataset)
                && has(self.dataset.factory)))
            - fieldPath: .dataset.imageSize
              message: InstanceSegmentation resizes nothing
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.dataset)
                && has(self.dataset.imageSize)))
            - fieldPath: .dataset.labelNoise
              message: InstanceSegmentation has no class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.dataset)
                && has(self.dataset.labelNoise)))
            - fieldPath: .training.balanceClasses
              message: InstanceSegmentation has no class for an image
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer) && has(self.trainer.command)
                || !(has(self.task) && self.task in ['InstanceSegmentation']) || !(has(self.training)
                && has(self.training.balanceClasses)))
            - fieldPath: .training.fineTuning
              message: needs pretrained weights, the task Classification, MultiLabel or Regression and
                the built-in trainer
              rule: has(self.script) || !has(self.dataset) || (!(has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning) || has(self.task) && self.task in ['Classification', 'MultiLabel',
                'Regression'] && !(has(self.trainer) && has(self.trainer.command)) && (!(has(self.model)
                && has(self.model.name) || has(self.model) && has(self.model.factory)) || has(self.model)
                && has(self.model.weights) || has(self.model) && has(self.model.name) && self.model.name.matches('/.*[.]')))
            - fieldPath: .parameters
              message: without code of your own, the trainer reads only learningRate, momentum, weightDecay,
                batchSize, alpha, optimizer, shift, resizedCrop, colorJitter, cutout, labelSmoothing,
                mixup, layerDecay, freezeBackbone, freezeBatchNorm
              rule: has(self.script) || !has(self.dataset) || (has(self.model) && has(self.model.factory)
                || has(self.dataset) && has(self.dataset.factory) || has(self.training) && has(self.training.loss)
                || has(self.task) && self.task.matches(':') || has(self.trainer) && has(self.trainer.command)
                || has(self.parameters) && self.parameters.all(key, key in ['learningRate', 'momentum',
                'weightDecay', 'batchSize', 'alpha', 'optimizer', 'shift', 'resizedCrop', 'colorJitter',
                'cutout', 'labelSmoothing', 'mixup', 'layerDecay', 'freezeBackbone', 'freezeBatchNorm']))
            - fieldPath: .parameters
              message: only Classification, MultiLabel or Regression takes shift, resizedCrop, colorJitter,
                cutout, labelSmoothing, mixup, layerDecay, freezeBackbone, freezeBatchNorm
              rule: has(self.script) || !has(self.dataset) || (has(self.model) && has(self.model.factory)
                || has(self.dataset) && has(self.dataset.factory) || has(self.training) && has(self.training.loss)
                || has(self.task) && self.task.matches(':') || has(self.trainer) && has(self.trainer.command)
                || has(self.task) && self.task in ['Classification', 'MultiLabel', 'Regression'] || !(has(self.parameters)
                && ['shift', 'resizedCrop', 'colorJitter', 'cutout', 'labelSmoothing', 'mixup', 'layerDecay',
                'freezeBackbone', 'freezeBatchNorm'].exists(key, key in self.parameters)))
            - fieldPath: .parameters.shift
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('shift' in self.parameters) || (!has(self.parameters['shift'].choices)
                && !has(self.parameters['shift'].switch) && (!has(self.parameters['shift'].min) || [self.parameters['shift'].min].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['shift'].max) || [self.parameters['shift'].max].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['shift'].value) || [self.parameters['shift'].value].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['shift'].values) || self.parameters['shift'].values.all(x,
                x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.resizedCrop
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('resizedCrop' in self.parameters) || (!has(self.parameters['resizedCrop'].choices)
                && !has(self.parameters['resizedCrop'].switch) && (!has(self.parameters['resizedCrop'].min)
                || [self.parameters['resizedCrop'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['resizedCrop'].max)
                || [self.parameters['resizedCrop'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['resizedCrop'].value)
                || [self.parameters['resizedCrop'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['resizedCrop'].values)
                || self.parameters['resizedCrop'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.colorJitter
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('colorJitter' in self.parameters) || (!has(self.parameters['colorJitter'].choices)
                && !has(self.parameters['colorJitter'].switch) && (!has(self.parameters['colorJitter'].min)
                || [self.parameters['colorJitter'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['colorJitter'].max)
                || [self.parameters['colorJitter'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['colorJitter'].value)
                || [self.parameters['colorJitter'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['colorJitter'].values)
                || self.parameters['colorJitter'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.cutout
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('cutout' in self.parameters) || (!has(self.parameters['cutout'].choices)
                && !has(self.parameters['cutout'].switch) && (!has(self.parameters['cutout'].min) ||
                [self.parameters['cutout'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['cutout'].max)
                || [self.parameters['cutout'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['cutout'].value)
                || [self.parameters['cutout'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['cutout'].values)
                || self.parameters['cutout'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.labelSmoothing
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('labelSmoothing' in self.parameters) || (!has(self.parameters['labelSmoothing'].choices)
                && !has(self.parameters['labelSmoothing'].switch) && (!has(self.parameters['labelSmoothing'].min)
                || [self.parameters['labelSmoothing'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['labelSmoothing'].max)
                || [self.parameters['labelSmoothing'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['labelSmoothing'].value)
                || [self.parameters['labelSmoothing'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['labelSmoothing'].values)
                || self.parameters['labelSmoothing'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.mixup
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command)))) || (!('mixup' in self.parameters) || (!has(self.parameters['mixup'].choices)
                && !has(self.parameters['mixup'].switch) && (!has(self.parameters['mixup'].min) || [self.parameters['mixup'].min].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['mixup'].max) || [self.parameters['mixup'].max].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['mixup'].value) || [self.parameters['mixup'].value].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['mixup'].values) || self.parameters['mixup'].values.all(x,
                x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.layerDecay
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command))) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning) || (!('layerDecay' in self.parameters) || (!has(self.parameters['layerDecay'].choices)
                && !has(self.parameters['layerDecay'].switch) && (!has(self.parameters['layerDecay'].min)
                || [self.parameters['layerDecay'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['layerDecay'].max)
                || [self.parameters['layerDecay'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['layerDecay'].value)
                || [self.parameters['layerDecay'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['layerDecay'].values)
                || self.parameters['layerDecay'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.freezeBackbone
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command))) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning) || (!('freezeBackbone' in self.parameters) || (!has(self.parameters['freezeBackbone'].choices)
                && !has(self.parameters['freezeBackbone'].switch) && (!has(self.parameters['freezeBackbone'].min)
                || [self.parameters['freezeBackbone'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBackbone'].max)
                || [self.parameters['freezeBackbone'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBackbone'].value)
                || [self.parameters['freezeBackbone'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBackbone'].values)
                || self.parameters['freezeBackbone'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.freezeBatchNorm
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!((has(self.task) && self.task in ['Classification',
                'MultiLabel', 'Regression'] && (has(self.budget) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning || !(has(self.model) && has(self.model.factory)))) && (!(has(self.dataset)
                && has(self.dataset.factory) || has(self.training) && has(self.training.loss) || has(self.trainer)
                && has(self.trainer.command))) || has(self.training) && has(self.training.fineTuning)
                && self.training.fineTuning) || (!('freezeBatchNorm' in self.parameters) || (!has(self.parameters['freezeBatchNorm'].choices)
                && !has(self.parameters['freezeBatchNorm'].switch) && (!has(self.parameters['freezeBatchNorm'].min)
                || [self.parameters['freezeBatchNorm'].min].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBatchNorm'].max)
                || [self.parameters['freezeBatchNorm'].max].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBatchNorm'].value)
                || [self.parameters['freezeBatchNorm'].value].all(x, x >= 0.0 && x <= 1.0)) && (!has(self.parameters['freezeBatchNorm'].values)
                || self.parameters['freezeBatchNorm'].values.all(x, x >= 0.0 && x <= 1.0)))))
            - fieldPath: .parameters.optimizer
              message: needs choices among sgd, adam and adamw, and replaces training.optimizer.name
              rule: 'has(self.script) || !has(self.dataset) || (!(''optimizer'' in self.parameters) ||
                has(self.trainer.command) || (has(self.parameters[''optimizer''].choices) ? self.parameters[''optimizer''].choices.all(c,
                c in [''sgd'', ''adam'', ''adamw'']) && !has(self.parameters[''optimizer''].when) &&
                (!has(self.training.optimizer) || self.training.optimizer.name == ''sgd'') : has(self.model)
                && has(self.model.factory) || has(self.dataset) && has(self.dataset.factory) || has(self.training)
                && has(self.training.loss) || has(self.task) && self.task.matches('':'') || has(self.trainer)
                && has(self.trainer.command)))'
            - fieldPath: .parameters.momentum
              message: only sgd has momentum
              rule: has(self.script) || !has(self.dataset) || (!('momentum' in self.parameters) || (!has(self.training.optimizer)
                || self.training.optimizer.name == 'sgd') && (has(self.trainer.command) || !('optimizer'
                in self.parameters) || !has(self.parameters['optimizer'].choices) || 'sgd' in self.parameters['optimizer'].choices))
            - fieldPath: .parameters
              message: the trainer always needs learningRate, batchSize and alpha, so they cannot have
                a `when` condition
              rule: has(self.script) || !has(self.dataset) || (has(self.trainer.command) || self.parameters.all(name,
                !(name in ['learningRate', 'batchSize', 'alpha']) || !has(self.parameters[name].when)))
            - fieldPath: .parameters.learningRate
              message: must be above 0
              rule: has(self.script) || !has(self.dataset) || (!('learningRate' in self.parameters) ||
                (!has(self.parameters['learningRate'].choices) && !has(self.parameters['learningRate'].switch)
                && (!has(self.parameters['learningRate'].min) || [self.parameters['learningRate'].min].all(x,
                x > 0.0)) && (!has(self.parameters['learningRate'].max) || [self.parameters['learningRate'].max].all(x,
                x > 0.0)) && (!has(self.parameters['learningRate'].value) || [self.parameters['learningRate'].value].all(x,
                x > 0.0)) && (!has(self.parameters['learningRate'].values) || self.parameters['learningRate'].values.all(x,
                x > 0.0))))
            - fieldPath: .parameters.momentum
              message: must be at least 0 and below 1
              rule: has(self.script) || !has(self.dataset) || (!('momentum' in self.parameters) || (!has(self.parameters['momentum'].choices)
                && !has(self.parameters['momentum'].switch) && (!has(self.parameters['momentum'].min)
                || [self.parameters['momentum'].min].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters['momentum'].max)
                || [self.parameters['momentum'].max].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters['momentum'].value)
                || [self.parameters['momentum'].value].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters['momentum'].values)
                || self.parameters['momentum'].values.all(x, x >= 0.0 && x < 1.0))))
            - fieldPath: .parameters.weightDecay
              message: must be at least 0
              rule: has(self.script) || !has(self.dataset) || (!('weightDecay' in self.parameters) ||
                (!has(self.parameters['weightDecay'].choices) && !has(self.parameters['weightDecay'].switch)
                && (!has(self.parameters['weightDecay'].min) || [self.parameters['weightDecay'].min].all(x,
                x >= 0.0)) && (!has(self.parameters['weightDecay'].max) || [self.parameters['weightDecay'].max].all(x,
                x >= 0.0)) && (!has(self.parameters['weightDecay'].value) || [self.parameters['weightDecay'].value].all(x,
                x >= 0.0)) && (!has(self.parameters['weightDecay'].values) || self.parameters['weightDecay'].values.all(x,
                x >= 0.0))))
            - fieldPath: .parameters.batchSize
              message: must be a whole number from 2 to 65536
              rule: has(self.script) || !has(self.dataset) || (!('batchSize' in self.parameters) || (!has(self.parameters['batchSize'].choices)
                && !has(self.parameters['batchSize'].switch) && (!has(self.parameters['batchSize'].type)
                || self.parameters['batchSize'].type != 'Float') && (!has(self.parameters['batchSize'].min)
                || [self.parameters['batchSize'].min].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters['batchSize'].max) || [self.parameters['batchSize'].max].all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x)))) && (!has(self.parameters['batchSize'].value)
                || [self.parameters['batchSize'].value].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters['batchSize'].values) || self.parameters['batchSize'].values.all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x))))))
            - fieldPath: .parameters.alpha
              message: must be from 0 to 1
              rule: has(self.script) || !has(self.dataset) || (!('alpha' in self.parameters) || (!has(self.parameters['alpha'].choices)
                && !has(self.parameters['alpha'].switch) && (!has(self.parameters['alpha'].min) || [self.parameters['alpha'].min].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['alpha'].max) || [self.parameters['alpha'].max].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['alpha'].value) || [self.parameters['alpha'].value].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters['alpha'].values) || self.parameters['alpha'].values.all(x,
                x >= 0.0 && x <= 1.0))))
            - fieldPath: .distillation.loss.taps
              message: 'only the built-in models have default taps: name the modules to compare'
              rule: has(self.script) || !has(self.dataset) || (!(has(self.distillation) && has(self.distillation.loss)
                && has(self.distillation.loss.name) && self.distillation.loss.name in ['fitnets', 'attention'])
                || has(self.distillation) && has(self.distillation.loss) && has(self.distillation.loss.taps)
                || has(self.trainer) && has(self.trainer.command) || has(self.model) && has(self.model.name)
                && !(has(self.model) && has(self.model.name) && self.model.name.matches('/')))
            - fieldPath: .distillation.loss.name
              message: kl compares class probabilities, so the task must be Classification or SemiSupervised
              rule: has(self.script) || !has(self.dataset) || (has(self.task) && self.task in ['Classification',
                'SemiSupervised'] || !(has(self.distillation) && has(self.distillation.loss) && has(self.distillation.loss.name)
                && self.distillation.loss.name in ['kl']))
            - fieldPath: .trials.warmup
              message: 'a budget decides how many trials start from scratch: leave it out'
              rule: '!has(self.budget) || (!(has(self.trials) && has(self.trials.warmup)))'
            - fieldPath: .trials.total
              message: a budget in hours needs 5 trials or more, to measure how long a trial takes
              rule: '!has(self.budget) || (!has(self.budget.gpuHours) || !has(self.trials.total) || self.trials.total
                >= 5)'
            - fieldPath: .pruner
              message: 'a budget decides how long each trial is: leave it out'
              rule: '!has(self.budget) || (!has(self.pruner))'
            - fieldPath: .distillation
              message: a budget takes only the student Pool, the teachers Pool and None, and the startup
                NearStudent
              rule: '!has(self.budget) || ([self.distillation].all(d, d.student == ''Pool'' && d.teacher
                in [''Pool'', ''None''] && (!has(d.startup) || d.startup == ''NearStudent'')))'
            - fieldPath: .training.schedule.milestones
              message: are rescaled from training.epochs to each trial's length, so give that too
              rule: '!has(self.budget) || (!has(self.training.schedule) || !has(self.training.schedule.milestones)
                || has(self.training.epochs))'
            - fieldPath: .workers
              message: 'a worker is one pod: leave it out, or set trials.nodes to 1'
              rule: '!has(self.workers) || !self.workers.enabled || !has(self.trials.nodes) || self.trials.nodes
                == 1'
            - fieldPath: .trials.total
              message: the gp sampler takes at most 500 trials
              rule: self.sampler.name != 'gp' || !has(self.trials.total) || self.trials.total <= 500
            - fieldPath: .pruner.minEpochs
              message: must be below training.epochs
              rule: '!has(self.pruner) || !has(self.pruner.minEpochs) || self.pruner.minEpochs < (has(self.training.epochs)
                ? self.training.epochs : 164)'
            description: What to train and how to search.
          status:
            properties:
              phase:
                description: A one-word summary of the conditions.
                enum:
                - Pending
                - Running
                - Blocked
                - Suspended
                - Succeeded
                - Failed
                type: string
              stage:
                description: The stage that the study's most recent work belongs to.
                enum:
                - Preparation
                - Warmup
                - Distillation
                - Export
                type: string
              conditions:
                description: 'The study''s conditions: Finished, Succeeded, Failed, Blocked and Suspended.'
                items:
                  properties:
                    type:
                      description: The type of the condition. Finished is true once the study has succeeded
                        or failed.
                      enum:
                      - Finished
                      - Succeeded
                      - Failed
                      - Blocked
                      - Suspended
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: The cause of the condition, as one CamelCase word.
                      maxLength: 128
                      type: string
                    message:
                      description: An explanation of the condition, with advice if you need to act.
                      maxLength: 2048
                      type: string
                    lastTransitionTime:
                      format: date-time
                      type: string
                      description: The time at which `status` last changed.
                  required:
                  - type
                  - status
                  - reason
                  - message
                  type: object
                maxItems: 8
                type: array
              observedGeneration:
                type: integer
                description: The generation of the spec that this status describes.
              trials:
                properties:
                  succeeded:
                    description: The number of trials that ran to completion.
                    type: integer
                  failed:
                    description: The number of trials that failed, for example by crashing repeatedly
                      while others succeeded.
                    type: integer
                  pruned:
                    description: The number of trials that diverged, ran out of GPU memory or time, or
                      were stopped early as unpromising.
                    type: integer
                  running:
                    description: The number of trials that are training.
                    type: integer
                  queued:
                    description: The number of trials that are waiting for a pod, for a retry or for
                      the study to resume.
                    type: integer
                required:
                - succeeded
                - failed
                - pruned
                - running
                - queued
                type: object
                description: The number of trials in each state.
              selectedOn:
                enum:
                - Validation
                - Test
                type: string
                description: The split on which trials are scored and ranked. If it is Test, testScore
                  is not an independent estimate.
              uri:
                maxLength: 4096
                type: string
                description: The URI of the study's folder in the store.
              gpuTime:
                properties:
                  heldSeconds:
                    description: The seconds for which the study has held GPUs, busy or idle, multiplied
                      by their number.
                    type: integer
                  trainingSeconds:
                    description: The part of heldSeconds that finished trials spent on training and evaluation.
                    type: integer
                  device:
                    description: The kind of device that is counted. With CPU, the seconds are wall time,
                      summed over the trials or workers that run in parallel, however many cores they
                      use.
                    enum:
                    - GPU
                    - CPU
                    type: string
                required:
                - heldSeconds
                - trainingSeconds
                - device
                type: object
                description: The GPU time that the study has used. While the study runs, it may be up
                  to a minute old.
              dataChanged:
                maxLength: 1024
                type: string
                description: How the source data now differs from the copy that the study trains on.
              warnings:
                items:
                  properties:
                    reason:
                      description: The kind of problem, as one CamelCase word.
                      maxLength: 128
                      type: string
                    message:
                      description: What is wrong, and what to do about it.
                      maxLength: 2048
                      type: string
                    count:
                      type: integer
                      description: The number of images or classes that are affected.
                    examples:
                      items:
                        maxLength: 300
                        type: string
                      maxItems: 5
                      type: array
                      description: The names of a few of the affected images or classes.
                  required:
                  - reason
                  - message
                  type: object
                maxItems: 16
                type: array
                description: Problems that do not stop the study, but that you probably want to fix.
              rounded:
                additionalProperties:
                  type: number
                maxProperties: 8
                type: object
                description: Rounded copies of the numbers that kubectl get shows. Programs should read
                  the original fields.
              plannedTrials:
                type: integer
                description: The number of trials that the study plans to run. A study with a budget
                  decides this as it goes.
              budget:
                properties:
                  unit:
                    description: The unit of spent and left, which is that of spec.budget.
                    enum:
                    - epochs
                    - gpuHours
                    type: string
                  spent:
                    description: The amount that trials have used. In epochs, a running trial counts
                      at its full length.
                    type: number
                  left:
                    description: The amount that remains of the budget.
                    type: number
                required:
                - unit
                - spent
                - left
                type: object
                description: How much of spec.budget has been spent, and how much is left.
              best:
                properties:
                  trial:
                    description: The trial's number, counted from 0 across both stages.
                    type: integer
                  score:
                    description: The trial's score on the split that status.selectedOn names.
                    type: number
                  testScore:
                    type: number
                    description: The trial's score on the test split, which appears once it has been
                      exported.
                  parameters:
                    description: The parameter values that the trial was trained with.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  checkpoint:
                    maxLength: 4096
                    type: string
                    description: The URI of the trial's weights. It is absent if the study keeps none.
                required:
                - trial
                - score
                - parameters
                type: object
                description: The best trial so far.
              pool:
                description: The best checkpoints so far, best first, from which students and teachers
                  are chosen. It holds up to distillation.topK.
                items:
                  properties:
                    trial:
                      description: The number of the trial that saved the checkpoint.
                      type: integer
                    score:
                      description: The checkpoint's score on the split that status.selectedOn names.
                      type: number
                    student:
                      type: integer
                      description: The trial whose weights this trial started from.
                    teacher:
                      type: integer
                      description: The trial that this trial distilled from.
                  required:
                  - trial
                  - score
                  type: object
                maxItems: 64
                type: array
              export:
                properties:
                  uri:
                    description: The URI of the winner's model.safetensors, which has model.json beside
                      it, or of a script's checkpoint.
                    maxLength: 4096
                    type: string
                  digest:
                    description: The SHA-256 digest of the file at `uri`.
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  cardDigest:
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                    description: The SHA-256 digest of model.json or winner.json, which lists the digests
                      of the other files.
                required:
                - uri
                - digest
                type: object
                description: The exported winner.
              policy:
                properties:
                  uri:
                    description: The URI of the policy.json file.
                    maxLength: 4096
                    type: string
                  digest:
                    description: The SHA-256 digest of the file at `uri`.
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                required:
                - uri
                - digest
                type: object
                description: The study's own copy of its augmentation policy, which it made when it started.
            required:
            - phase
            - stage
            - conditions
            - trials
            - pool
            type: object
            description: The progress and the results of the search.
        x-kubernetes-validations:
        - rule: '(has(self.spec.task) ? has(oldSelf.spec.task) && self.spec.task == oldSelf.spec.task
            : !has(oldSelf.spec.task)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.task
        - rule: '(has(self.spec.dataset) ? has(oldSelf.spec.dataset) && self.spec.dataset == oldSelf.spec.dataset
            : !has(oldSelf.spec.dataset)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.dataset
        - rule: '(has(self.spec.model) ? has(oldSelf.spec.model) && self.spec.model == oldSelf.spec.model
            : !has(oldSelf.spec.model)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.model
        - rule: '(has(self.spec.script) ? has(oldSelf.spec.script) && self.spec.script == oldSelf.spec.script
            : !has(oldSelf.spec.script)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.script
        - rule: '(has(self.spec.training.epochs) ? has(oldSelf.spec.training.epochs) && self.spec.training.epochs
            == oldSelf.spec.training.epochs : !has(oldSelf.spec.training.epochs)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.epochs
        - rule: '(has(self.spec.training.optimizer) ? has(oldSelf.spec.training.optimizer) && self.spec.training.optimizer
            == oldSelf.spec.training.optimizer : !has(oldSelf.spec.training.optimizer)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.optimizer
        - rule: '(has(self.spec.training.schedule) ? has(oldSelf.spec.training.schedule) && self.spec.training.schedule
            == oldSelf.spec.training.schedule : !has(oldSelf.spec.training.schedule)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.schedule
        - rule: '(has(self.spec.training.maxGradientNorm) ? has(oldSelf.spec.training.maxGradientNorm)
            && self.spec.training.maxGradientNorm == oldSelf.spec.training.maxGradientNorm : !has(oldSelf.spec.training.maxGradientNorm))
            || has(oldSelf.status) && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'',
            ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'',
            ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.maxGradientNorm
        - rule: '(has(self.spec.training.microBatchSize) ? has(oldSelf.spec.training.microBatchSize)
            && self.spec.training.microBatchSize == oldSelf.spec.training.microBatchSize : !has(oldSelf.spec.training.microBatchSize))
            || has(oldSelf.status) && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'',
            ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'',
            ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.microBatchSize
        - rule: '(has(self.spec.training.precision) ? has(oldSelf.spec.training.precision) && self.spec.training.precision
            == oldSelf.spec.training.precision : !has(oldSelf.spec.training.precision)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.precision
        - rule: '(has(self.spec.training.compilation) ? has(oldSelf.spec.training.compilation) && self.spec.training.compilation
            == oldSelf.spec.training.compilation : !has(oldSelf.spec.training.compilation)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.compilation
        - rule: '(has(self.spec.training.balanceClasses) ? has(oldSelf.spec.training.balanceClasses)
            && self.spec.training.balanceClasses == oldSelf.spec.training.balanceClasses : !has(oldSelf.spec.training.balanceClasses))
            || has(oldSelf.status) && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'',
            ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'',
            ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.balanceClasses
        - rule: '(has(self.spec.training.labeledShare) ? has(oldSelf.spec.training.labeledShare) && self.spec.training.labeledShare
            == oldSelf.spec.training.labeledShare : !has(oldSelf.spec.training.labeledShare)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.labeledShare
        - rule: '(has(self.spec.training.loss) ? has(oldSelf.spec.training.loss) && self.spec.training.loss
            == oldSelf.spec.training.loss : !has(oldSelf.spec.training.loss)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.loss
        - rule: '(has(self.spec.training.selectEpoch) ? has(oldSelf.spec.training.selectEpoch) && self.spec.training.selectEpoch
            == oldSelf.spec.training.selectEpoch : !has(oldSelf.spec.training.selectEpoch)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.selectEpoch
        - rule: '(has(self.spec.training.augmentation) ? has(oldSelf.spec.training.augmentation) && self.spec.training.augmentation
            == oldSelf.spec.training.augmentation : !has(oldSelf.spec.training.augmentation)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.augmentation
        - rule: '(has(self.spec.training.fineTuning) ? has(oldSelf.spec.training.fineTuning) && self.spec.training.fineTuning
            == oldSelf.spec.training.fineTuning : !has(oldSelf.spec.training.fineTuning)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training.fineTuning
        - rule: '(has(self.spec.metric) ? has(oldSelf.spec.metric) && self.spec.metric == oldSelf.spec.metric
            : !has(oldSelf.spec.metric)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.metric
        - rule: '(has(self.spec.parameters) ? has(oldSelf.spec.parameters) && self.spec.parameters ==
            oldSelf.spec.parameters : !has(oldSelf.spec.parameters)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.parameters
        - rule: '(has(self.spec.trials.nodes) ? has(oldSelf.spec.trials.nodes) && self.spec.trials.nodes
            == oldSelf.spec.trials.nodes : !has(oldSelf.spec.trials.nodes)) || has(oldSelf.status) &&
            oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'',
            ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'',
            ''WaitingForStudy'']) || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 &&
            !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.trials.nodes
        - rule: '(has(self.spec.trials.warmup) ? has(oldSelf.spec.trials.warmup) && self.spec.trials.warmup
            == oldSelf.spec.trials.warmup : !has(oldSelf.spec.trials.warmup)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.trials.warmup
        - rule: '(has(self.spec.trials.first) ? has(oldSelf.spec.trials.first) && self.spec.trials.first
            == oldSelf.spec.trials.first : !has(oldSelf.spec.trials.first)) || has(oldSelf.status) &&
            oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'',
            ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'',
            ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.trials.first
        - rule: '(has(self.spec.seed) ? has(oldSelf.spec.seed) && self.spec.seed == oldSelf.spec.seed
            : !has(oldSelf.spec.seed)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.seed
        - rule: '(has(self.spec.trainer) ? has(oldSelf.spec.trainer) && self.spec.trainer == oldSelf.spec.trainer
            : !has(oldSelf.spec.trainer)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.trainer
        - rule: '(has(self.spec.studyId) ? has(oldSelf.spec.studyId) && self.spec.studyId == oldSelf.spec.studyId
            : !has(oldSelf.spec.studyId)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.studyId
        - rule: has(self.spec.budget) == has(oldSelf.spec.budget) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in ['CannotContinue', 'InvalidSpec', 'LedgerMissing', 'PolicyUnavailable', 'SpecChanged',
            'StudyIdInUse', 'CheckingStoreKeys', 'WaitingForPolicy', 'WaitingForStudy'])
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.budget
        - rule: '(has(self.spec.continueFrom) ? has(oldSelf.spec.continueFrom) && self.spec.continueFrom
            == oldSelf.spec.continueFrom : !has(oldSelf.spec.continueFrom)) || has(oldSelf.status) &&
            oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'',
            ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'',
            ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.continueFrom
        - rule: '(has(self.spec.sampler) ? has(oldSelf.spec.sampler) && self.spec.sampler == oldSelf.spec.sampler
            : !has(oldSelf.spec.sampler)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.sampler
        - rule: '(has(self.spec.distillation.enabled) ? has(oldSelf.spec.distillation.enabled) && self.spec.distillation.enabled
            == oldSelf.spec.distillation.enabled : !has(oldSelf.spec.distillation.enabled)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.enabled
        - rule: '(has(self.spec.distillation.topK) ? has(oldSelf.spec.distillation.topK) && self.spec.distillation.topK
            == oldSelf.spec.distillation.topK : !has(oldSelf.spec.distillation.topK)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.topK
        - rule: '(has(self.spec.distillation.loss) ? has(oldSelf.spec.distillation.loss) && self.spec.distillation.loss
            == oldSelf.spec.distillation.loss : !has(oldSelf.spec.distillation.loss)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.loss
        - rule: '(has(self.spec.distillation.student) ? has(oldSelf.spec.distillation.student) && self.spec.distillation.student
            == oldSelf.spec.distillation.student : !has(oldSelf.spec.distillation.student)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.student
        - rule: '(has(self.spec.distillation.teacher) ? has(oldSelf.spec.distillation.teacher) && self.spec.distillation.teacher
            == oldSelf.spec.distillation.teacher : !has(oldSelf.spec.distillation.teacher)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.teacher
        - rule: '(has(self.spec.distillation.startup) ? has(oldSelf.spec.distillation.startup) && self.spec.distillation.startup
            == oldSelf.spec.distillation.startup : !has(oldSelf.spec.distillation.startup)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.distillation.startup
        - rule: '(has(self.spec.pruner) ? has(oldSelf.spec.pruner) && self.spec.pruner == oldSelf.spec.pruner
            : !has(oldSelf.spec.pruner)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.pruner
