# Generated from the types in boss_core by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: augsearches.boss-operator.dev
spec:
  group: boss-operator.dev
  names:
    kind: AugSearch
    plural: augsearches
    singular: augsearch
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
    - name: Searched
      type: number
      jsonPath: .status.rounded.searched
      priority: 1
    - name: No-Policy
      type: number
      jsonPath: .status.rounded.noPolicy
      priority: 1
    - name: Trivial
      type: number
      jsonPath: .status.rounded.trivial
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
        description: A search for a data augmentation policy, by Bayesian optimisation.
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
                description: What the network learns. Classification gives each image one class. SemiSupervised
                  classifies, and also learns from images that have no label. InstanceSegmentation finds
                  each nucleus. It reads folders of images and masks from dataset.uri, and flip also
                  turns each patch by a random number of right angles. Its networks are hovernet, hovernet-fast
                  and, for a CPU, hovernet-small. MODULE:CLASS names a Task of your own.
                maxLength: 256
                pattern: ^(Classification|SemiSupervised|InstanceSegmentation|[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*)$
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
                    description: A built-in data set. All but digits are downloaded, unless `uri` is
                      given.
                  uri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'On S3 or a path: class folders, the files that `index` lists, a tar
                      or zip archive of either, or an .npz file. With `name`, the files of that data
                      set. A task may read another layout: see `task`. In a cluster, a path must be on
                      a volume of the pod.'
                  index:
                    properties:
                      path:
                        description: A CSV file with a row for each image, relative to dataset.uri.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      image:
                        default: file
                        description: The column of the images' paths.
                        maxLength: 256
                        minLength: 1
                        type: string
                      label:
                        default: label
                        description: The column of their classes.
                        maxLength: 256
                        minLength: 1
                        type: string
                      group:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column such as a patient's id. Images that share a value stay
                          in one split. If left out, a column that evidently is one. None uses no column.
                      split:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column that says train, val or test. If left out, a column that
                          evidently does. None uses no column.
                    required:
                    - path
                    type: object
                    description: Takes images and labels from a table, and not from the names of folders.
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: MODULE:FUNCTION, which returns a PyTorch Dataset, or one for each split.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Keyword arguments of the factory.
                  validation:
                    default: 0.1
                    description: A share or a count, taken from the training images where the data has
                      no such split.
                    exclusiveMinimum: true
                    maximum: 1000000000
                    type: number
                    minimum: 0
                  test:
                    maximum: 1000000000
                    minimum: 0
                    type: number
                    description: A share or a count, taken from the training images where the data has
                      no such split. If left out, 0.1 where there are enough images. 0 draws none, which
                      leaves no testScore.
                  trainSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: Train on a stratified subset of this size.
                  labeledSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: 'For SemiSupervised: only a stratified subset of this size keeps its
                      labels.'
                  unlabeledUri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'For SemiSupervised: a folder or an archive of more images, on S3 or
                      a path.'
                  labelNoise:
                    properties:
                      type:
                        default: Symmetric
                        description: Symmetric draws the label anew from all classes. Asymmetric flips
                          it to a similar one.
                        enum:
                        - Symmetric
                        - Asymmetric
                        type: string
                      rate:
                        description: The share of the training images whose label is drawn anew, or flipped.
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
                        description: 'For Asymmetric: the class that each class is mistaken for. If left
                          out, the usual ones of CIFAR-10 and CIFAR-100, and elsewhere the next class.'
                    required:
                    - rate
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .flips
                      message: only Asymmetric noise has flips
                      rule: self.type == 'Asymmetric' || !has(self.flips)
                    description: Corrupts training labels, alike in every trial.
                  imageSize:
                    properties:
                      height:
                        description: In pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                      width:
                        description: In pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                    required:
                    - height
                    - width
                    type: object
                    description: Resize every image to this size, without cropping or padding. If left
                      out, all images must have one size, except in fine-tuning. That uses the size of
                      the weights, or enlarges small images of one size four times, rounded up to a multiple
                      of 32 and at least 96.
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
                    description: 'For InstanceSegmentation: the name of each type of nucleus, and its
                      numbers in the files, as in {epithelial: [3, 4]}. If left out, types are neither
                      read nor learnt.'
                  splitSeed:
                    default: 0
                    description: Decides which images fall in which split, and which labels are hidden
                      or corrupted.
                    exclusiveMaximum: true
                    minimum: 0
                    type: integer
                    maximum: 2147483648
                  selectOn:
                    default: Validation
                    description: The split that scores trials. Test is the BOSS paper's protocol and
                      flatters the result.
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
                  rule: '!has(self.uri) || !self.uri.contains(''://'') || self.uri.matches(''^s3://[^/]'')'
                - fieldPath: .uri
                  message: digits comes with the trainer and has no files
                  rule: '!has(self.name) || self.name != ''digits'' || !has(self.uri)'
                - fieldPath: .index
                  message: 'an index lists images of your own: give uri, and neither name nor factory'
                  rule: '!has(self.index) || !(has(self.name) || has(self.factory))'
                - fieldPath: .factory
                  message: 'a factory reads and sizes its own data: leave out name and imageSize'
                  rule: '!has(self.factory) || !(has(self.name) || has(self.imageSize))'
                - fieldPath: .factory
                  message: 'a factory has its own labels: leave out labelNoise, labeledSamples and unlabeledUri'
                  rule: '!has(self.factory) || !(has(self.labelNoise) || has(self.labeledSamples) ||
                    has(self.unlabeledUri))'
                - fieldPath: .unlabeledUri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!has(self.unlabeledUri) || !self.unlabeledUri.contains(''://'') || self.unlabeledUri.matches(''^s3://[^/]'')'
                - fieldPath: .unlabeledUri
                  message: 'digits takes no other images: give labeledSamples'
                  rule: '!has(self.name) || self.name != ''digits'' || !has(self.unlabeledUri)'
                - fieldPath: .args
                  message: only a factory takes args
                  rule: '!has(self.args) || has(self.factory)'
                - fieldPath: .validation
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.validation) || self.validation < 1.0 || self.validation == double(int(self.validation))'
                - fieldPath: .test
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.test) || self.test < 1.0 || self.test == double(int(self.test))'
                description: The images and how they are split.
              model:
                properties:
                  name:
                    maxLength: 128
                    minLength: 1
                    type: string
                    description: 'The architecture: convnet, which is small enough for a CPU; alexnet;
                      vgg11; vgg16; resnet20; resnet56; cnn13; a wide residual network such as wrn-40-2;
                      Shake-Shake, such as shake-26-2x96d; torchvision/NAME or timm/NAME. A tag, as in
                      timm/resnet18.a1_in1k, names pretrained weights on the hub. A task may have networks
                      of its own, which `task` lists.'
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: MODULE:FUNCTION, which returns a torch.nn.Module.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: 'Fixed keyword arguments of the factory, of timm''s create_model or
                      of torchvision''s get_model. Spell them as that library does, because some torchvision
                      networks ignore unknown ones. Pretrained GoogLeNet and Inception need transform_input:
                      true, which a BossStudy adds and an AugSearch does not.'
                  weights:
                    properties:
                      uri:
                        description: A .safetensors file, or a checkpoint from torch.save, on S3 or a
                          path.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      digest:
                        description: 'sha256: and what sha256sum prints, so that it is the file that
                          you mean. If you leave it out, boss validate tells you what it is.'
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
                      rule: '!has(self.uri) || !self.uri.contains(''://'') || self.uri.matches(''^s3://[^/]'')'
                    description: Pretrained weights from a file, and not from a hub.
                  patch:
                    properties:
                      size:
                        default: 128
                        description: The side of the squares that the network takes, in pixels.
                        maximum: 2048
                        minimum: 32
                        type: integer
                      margin:
                        default: 0
                        description: 'For a factory''s network: the pixels that its maps lack on each
                          side.'
                        maximum: 1024
                        minimum: 0
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .margin
                      message: must leave maps of at least 16 pixels
                      rule: self.size - 2 * self.margin >= 16
                    description: 'For InstanceSegmentation with hovernet-small or a factory: the squares
                      that the network is trained on and applied to. 128 pixels if left out.'
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: give either name or factory
                  rule: has(self.name) != has(self.factory)
                - fieldPath: .args
                  message: only a factory, or a network from timm or torchvision, takes args
                  rule: '!has(self.args) || !has(self.name) || self.name.contains(''/'')'
                description: The network.
              metric:
                properties:
                  name:
                    default: accuracy
                    description: The built-in tasks have accuracy (Maximize), auc (Maximize), loss (Minimize),
                      pq (Maximize), mpq (Maximize). Those that are maximised are fractions of 1. Your
                      own task or trainer may have another metric.
                    maxLength: 63
                    minLength: 1
                    type: string
                  goal:
                    enum:
                    - Maximize
                    - Minimize
                    type: string
                    description: For a task or a trainer of your own.
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: must be accuracy, auc, loss, pq or mpq; or a metric of your own, with a goal
                  rule: self.name in ['accuracy', 'auc', 'loss', 'pq', 'mpq'] || has(self.goal)
                default:
                  name: accuracy
                description: What ranks epochs and trials.
              training:
                description: How the network that judges a policy trains.
                properties:
                  epochs:
                    default: 120
                    description: Passes over the training images in each trial.
                    maximum: 10000
                    minimum: 1
                    type: integer
                  optimizer:
                    properties:
                      name:
                        default: sgd
                        description: PyTorch's optimiser of that name.
                        enum:
                        - sgd
                        - adam
                        - adamw
                        type: string
                      nesterov:
                        default: true
                        description: Use Nesterov momentum.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .nesterov
                      message: 'only sgd has Nesterov momentum: set it to false'
                      rule: self.name == 'sgd' || !self.nesterov
                    default:
                      name: sgd
                      nesterov: true
                    description: The optimiser. Its learning rate, momentum and weight decay are in `parameters`.
                  schedule:
                    properties:
                      name:
                        default: cosine
                        description: cosine is half a wave, from the trial's learning rate to 0. step
                          drops at milestones.
                        enum:
                        - cosine
                        - step
                        type: string
                      interval:
                        default: Step
                        description: How often the learning rate is set.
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
                        description: 'For step: the epochs after which the rate drops. If left out, after
                          half and after three quarters of them. An empty list gives a constant rate.
                          With a budget they need training.epochs, and are scaled to each trial''s length.'
                      factor:
                        exclusiveMaximum: true
                        exclusiveMinimum: true
                        type: number
                        description: 'For step: what each drop multiplies the rate by. 0.1 if left out.'
                        minimum: 0
                        maximum: 1
                      rampUp:
                        maximum: 1
                        minimum: 0
                        type: number
                        description: The share of a trial over which the rate rises from 0 to that of
                          the schedule. This is also known as learning-rate warm-up.
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: only step has milestones and a factor
                      rule: self.name == 'step' || !(has(self.milestones) || has(self.factor))
                    default:
                      name: cosine
                      interval: Step
                    description: How the learning rate falls over a trial.
                  maxGradientNorm:
                    minimum: 0
                    type: number
                    default: 5
                    description: Clip the gradient, weight decay included, to this norm. 0 turns clipping
                      off.
                  microBatchSize:
                    maximum: 65536
                    minimum: 2
                    type: integer
                    description: The most images on a GPU at once. A larger batch is split into parts,
                      whose gradients are accumulated. Batch norm sees one part at a time.
                  precision:
                    enum:
                    - Float32
                    - BFloat16
                    type: string
                    description: What the network computes in while it trains. If left out, BFloat16
                      on a GPU or a CPU that has instructions for it. Weights, losses and scores are
                      always Float32.
                  compilation:
                    enum:
                    - Eager
                    - CudaGraph
                    type: string
                    description: CudaGraph records a step once and replays it; a trial that cannot do
                      so says why in its log. Eager if left out.
                  balanceClasses:
                    type: boolean
                    description: Sample each class equally often. An epoch keeps its length, and scores
                      stay unweighted.
                  labeledShare:
                    exclusiveMinimum: true
                    maximum: 0.9
                    type: number
                    description: 'For SemiSupervised: the least share of labelled images in a batch.
                      0.16 if left out.'
                    minimum: 0
                  loss:
                    properties:
                      factory:
                        description: MODULE:FUNCTION, which returns a callable of the outputs and the
                          labels.
                        maxLength: 256
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                        type: string
                      args:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Keyword arguments of the factory.
                    required:
                    - factory
                    type: object
                    description: Your own loss, in place of cross-entropy.
                  selectEpoch:
                    default: Last
                    description: The epoch whose score stands for the trial.
                    enum:
                    - Best
                    - Last
                    type: string
                  augmentation:
                    properties:
                      cropPadding:
                        default: 0
                        description: Pad each side with this many black pixels, then crop at random.
                        maximum: 256
                        minimum: 0
                        type: integer
                      flip:
                        default: false
                        description: 'Mirror half of the images, left to right. A task may do more: see
                          `task`.'
                        type: boolean
                      cutout:
                        default: 0
                        description: Blank a random square with sides of this many pixels.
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
                            description: A policy.json at an s3:// address or, for `boss run`, a path.
                              It is read once.
                          name:
                            enum:
                            - autoaugment
                            - trivialaugment
                            type: string
                            description: A published policy, as torchvision defines it.
                          subPolicies:
                            items:
                              items:
                                properties:
                                  op:
                                    description: The operation.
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
                                    description: The chance that it is applied.
                                    maximum: 1
                                    minimum: 0
                                    type: number
                                  magnitude:
                                    description: Its strength. AutoContrast, Invert and Equalize have
                                      only one.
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
                            description: The policy itself, as in the status of an AugSearch.
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .name
                          message: give exactly one of augSearch, uri, name and subPolicies
                          rule: '[has(self.augSearch), has(self.uri), has(self.name), has(self.subPolicies)].exists_one(given,
                            given)'
                        - fieldPath: .uri
                          message: must be s3://BUCKET/KEY or a path
                          rule: '!has(self.uri) || !self.uri.contains(''://'') || self.uri.matches(''^s3://[^/]+/.'')'
                        description: Changes of colour and geometry, which come before crop, flip and
                          Cutout.
                    type: object
                    default:
                      cropPadding: 0
                      flip: false
                      cutout: 0
                    description: Random changes to the training images.
                  fineTuning:
                    type: boolean
                    description: 'For a BossStudy: use the defaults that suit pretrained weights. If
                      left out, true where the model has such weights.'
                type: object
                x-kubernetes-validations:
                - fieldPath: .schedule.milestones
                  message: must be below training.epochs
                  rule: '!has(self.schedule) || !has(self.schedule.milestones) || self.schedule.milestones.all(m,
                    m < (has(self.epochs) ? self.epochs : 164))'
                - fieldPath: .augmentation.policy
                  message: an AugSearch finds its own policy
                  rule: '!has(self.augmentation.policy)'
                - fieldPath: .fineTuning
                  message: 'only a BossStudy has these defaults: give an optimizer and its parameters'
                  rule: '!has(self.fineTuning)'
                default:
                  epochs: 120
                  optimizer:
                    name: sgd
                    nesterov: true
                  schedule:
                    interval: Step
                    name: cosine
                  maxGradientNorm: 5.0
                  selectEpoch: Last
                  augmentation:
                    cropPadding: 0
                    cutout: 0
                    flip: false
              parameters:
                additionalProperties:
                  description: A range (`min` and `max`), a list of `values` or `choices`, a `switch`,
                    or one `value`.
                  properties:
                    min:
                      type: number
                      description: Lower end of the range, included.
                    max:
                      type: number
                      description: Upper end of the range, included.
                    scale:
                      enum:
                      - Linear
                      - Log
                      - ReverseLog
                      type: string
                      description: How a range is sampled; Linear if left out. ReverseLog is log-uniform
                        in 1 - x.
                    values:
                      items:
                        type: number
                      maxItems: 64
                      minItems: 1
                      type: array
                      description: The numbers to choose from. If all are whole, trials get integers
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
                      description: A script's argument that is either given or left out, such as --amp.
                        The parameter's value is true or false.
                    value:
                      type: number
                      description: The value of every trial.
                    type:
                      enum:
                      - Integer
                      - Float
                      type: string
                      description: Integer makes a parameter of your own a whole number. With Float,
                        trials get a whole number as 1.0 and not as 1.
                    step:
                      exclusiveMinimum: true
                      type: number
                      description: 'For a Linear range: only min, min + step and so on are drawn. If
                        both are whole, trials get integers.'
                      minimum: 0
                    when:
                      maxProperties: 8
                      minProperties: 1
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: 'A trial has this parameter only if each of these others has one of
                        the listed values, as in {optimizer: [sgd]} or, of a switch, {amp: [true]}.'
                    shapesNetwork:
                      type: boolean
                      description: A trial that starts from a student keeps the student's value, so that
                        the weights fit.
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .value
                    message: give exactly one of a range (min and max), values, choices, switch or value
                    rule: '[has(self.min) || has(self.max), has(self.values), has(self.choices), has(self.switch),
                      has(self.value)].exists_one(given, given)'
                  - fieldPath: .max
                    message: a range needs both min and max, with min below max
                    rule: has(self.min) == has(self.max) && (!has(self.min) || self.min < self.max)
                  - fieldPath: .scale
                    message: only a range has a scale
                    rule: '!has(self.scale) || has(self.min)'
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
                    rule: '!has(self.type) || !has(self.choices) && !has(self.switch)'
                  - fieldPath: .step
                    message: only a Linear range has a step, which must fit into it 1 to 1e9 times
                    rule: '!has(self.step) || has(self.min) && has(self.max) && (!has(self.scale) ||
                      self.scale == ''Linear'') && [(self.max - self.min) / self.step].all(n, n > 0.999999
                      && n <= 1e9)'
                default: {}
                description: One `value` each for learningRate (0.1 if left out), momentum (0.9), weightDecay
                  (5e-4) and batchSize (128). Adam and AdamW have no momentum, and a rate of 1e-3.
                maxProperties: 32
                type: object
              trials:
                properties:
                  parallel:
                    default: 8
                    description: How many trials run at once. Match it to the GPUs that the study can
                      get.
                    maximum: 256
                    minimum: 1
                    type: integer
                  timeoutSeconds:
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    description: A trial that has run for longer is pruned. Time in a queue does not
                      count.
                  maxFailed:
                    maximum: 10000
                    minimum: 0
                    type: integer
                    description: The study fails once more trials than this have failed. If left out,
                      it is blocked after three, or a tenth of the planned trials if that is more.
                  targetScore:
                    type: number
                    description: Stop once a trial has scored this or better. In an AugSearch, each run
                      on its own.
                  patience:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: Stop once this many trials in a row have not beaten the best. Warm-up
                      trials count only if distillation is off. In an AugSearch it applies to each run,
                      after its initial trials.
                  perRun:
                    default: 100
                    description: The policies that each run tries. Raising it extends a finished search.
                    maximum: 300
                    minimum: 1
                    type: integer
                  initial:
                    maximum: 300
                    minimum: 1
                    type: integer
                    description: How many of them are drawn before the sampler looks at any score. 10
                      if left out.
                type: object
                x-kubernetes-validations:
                - fieldPath: .initial
                  message: must not exceed perRun
                  rule: '!has(self.initial) || self.initial <= self.perRun'
                default:
                  parallel: 8
                  perRun: 100
                description: How many trials run, and when a run ends early.
              seed:
                default: 0
                description: The root of every trial's seed.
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
                    description: The image of trial pods; the chart's if left out. Fixed once a trial
                      has a score.
                  command:
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: A program that keeps the trial contract, in place of the built-in trainer.
                type: object
                default: {}
                description: The program that runs trials.
              resources:
                properties:
                  limits:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: 'The most that a trial may use, such as nvidia.com/gpu: 1.'
                  requests:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: What is set aside for a trial.
                type: object
                description: Resources of the trainer container; the chart's if left out. {} asks for
                  no GPU.
              podTemplate:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: Merged over the pod template of every Job. The container is named trainer.
              jobMetadata:
                properties:
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    default: {}
                    description: Such as kueue.x-k8s.io/queue-name.
                    maxProperties: 32
                    type: object
                  annotations:
                    additionalProperties:
                      maxLength: 4096
                      type: string
                    default: {}
                    description: For whatever reads them.
                    maxProperties: 32
                    type: object
                type: object
                description: Put on every Job. Those of the study itself are never copied.
              workers:
                properties:
                  enabled:
                    default: true
                    description: Set it to false to give each attempt of a study with a budget a Job
                      of its own.
                    type: boolean
                  trialsPerGpu:
                    default: 1
                    description: How many trials a worker runs side by side. trials.parallel still limits
                      them all.
                    maximum: 32
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - fieldPath: .trialsPerGpu
                  message: only workers share a GPU
                  rule: self.enabled || self.trialsPerGpu == 1
                description: Run trials one after another in Jobs that keep their GPUs. A study with
                  a budget does so unless told not to.
              suspend:
                default: false
                description: Stop the trials, keeping their progress, and start none until this is false
                  again.
                type: boolean
              activeDeadlineSeconds:
                maximum: 1000000000
                minimum: 1
                type: integer
                description: Stop, and keep the best so far, once trials have been running for this long.
                  Time in which none runs does not count, and trials that run side by side count once.
              studyId:
                maxLength: 80
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: The study's ID in the database and the store. A new resource with the ID
                  and the settings of a deleted one resumes it. If left out, the operator makes an ID
                  from the name and the UID, and records it in the annotation boss-operator.dev/study-id.
              deletionPolicy:
                default: Retain
                description: Whether deleting the resource also deletes its trials and files, the results
                  included.
                enum:
                - Retain
                - Delete
                type: string
              runs:
                default: 8
                description: Independent searches. The best policy of each goes into the pooled policy.
                maximum: 32
                minimum: 1
                type: integer
              subPolicies:
                default: 3
                description: Pairs of operations in the policy of one run.
                maximum: 5
                minimum: 1
                type: integer
              operations:
                default: []
                description: The operations to choose from; all 14 if empty.
                items:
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
                maxItems: 14
                type: array
              sampler:
                properties:
                  name:
                    default: gp-mcmc
                    description: BO-Aug's Gaussian process, Optuna's tree-structured Parzen estimator,
                      or random search.
                    enum:
                    - gp-mcmc
                    - tpe
                    - random
                    type: string
                type: object
                default:
                  name: gp-mcmc
                description: How policies are chosen.
              confirmation:
                properties:
                  leaders:
                    default: 3
                    description: How many of each run's best policies are trained again.
                    maximum: 10
                    minimum: 2
                    type: integer
                  seeds:
                    default: 3
                    description: How many times each.
                    maximum: 10
                    minimum: 1
                    type: integer
                type: object
                description: If given, each run chooses among its leaders by their mean score on fresh
                  seeds.
              comparison:
                properties:
                  seeds:
                    default: 3
                    description: How many networks are trained with each of the three.
                    maximum: 10
                    minimum: 1
                    type: integer
                type: object
                description: If given, the search ends by training with the final policy, with no policy
                  and with TrivialAugment, and scoring each on the test split. Without a test split it
                  reports validation scores, which favour the searched policy. A network that diverges
                  is omitted from its mean. The comparison runs again if an edit changes the policy.
            required:
            - dataset
            - model
            type: object
            x-kubernetes-validations:
            - fieldPath: .task
              message: a policy would move an image and not its targets
              rule: '!(self.task in [''InstanceSegmentation''])'
            - fieldPath: .model.name
              message: must be convnet, alexnet, vgg11, vgg16, resnet20, resnet56, cnn13, wrn-D-K (D
                is 10, 16, 22 ... 100; K up to 16), shake-26-2xWd (W up to 199), hovernet, hovernet-fast,
                hovernet-small, torchvision/NAME or timm/NAME
              rule: has(self.trainer.command) || !has(self.model.name) || self.model.name.matches('^(convnet|alexnet|vgg11|vgg16|resnet20|resnet56|cnn13|wrn-(10|16|22|28|34|40|46|52|58|64|70|76|82|88|94|100)-([1-9]|1[0-6])|shake-26-2x([1-9][0-9]?|1[0-9][0-9])d|hovernet|hovernet-fast|hovernet-small|(torchvision|timm)/[A-Za-z0-9_]+([.][-A-Za-z0-9_]+)?)$')
            - fieldPath: .metric.goal
              message: a task of your own needs a goal, and a built-in one takes none
              rule: has(self.metric.goal) == self.task.contains(':') || has(self.trainer.command)
            - fieldPath: .training.loss
              message: 'only Classification takes a loss: other tasks bring their own'
              rule: '!has(self.training.loss) || self.task in [''Classification'']'
            - fieldPath: .training.augmentation
              message: a data set from a factory augments its own items
              rule: '!has(self.dataset.factory) || [self.training.augmentation].all(a, a.cropPadding
                == 0 && a.cutout == 0 && !a.flip && !has(a.policy))'
            - fieldPath: .metric.name
              message: Classification needs accuracy, auc or loss
              rule: has(self.trainer.command) || (self.task != 'Classification' || (self.metric.name
                in ['accuracy', 'auc', 'loss']))
            - fieldPath: .metric.name
              message: SemiSupervised needs accuracy, auc or loss
              rule: has(self.trainer.command) || (self.task != 'SemiSupervised' || (self.metric.name
                in ['accuracy', 'auc', 'loss']))
            - fieldPath: .task
              message: SemiSupervised needs dataset.labeledSamples or dataset.unlabeledUri, and no other
                task takes them
              rule: (self.task == 'SemiSupervised') == (has(self.dataset.labeledSamples) || has(self.dataset.unlabeledUri))
            - fieldPath: .training.labeledShare
              message: only SemiSupervised has unlabelled images
              rule: '!has(self.training.labeledShare) || self.task == ''SemiSupervised'''
            - fieldPath: .model.name
              message: InstanceSegmentation needs hovernet, hovernet-fast, hovernet-small or a factory
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.model.name)
                || self.model.name in ['hovernet', 'hovernet-fast', 'hovernet-small']))
            - fieldPath: .model.name
              message: 'this network is for task: InstanceSegmentation'
              rule: has(self.trainer.command) || (self.task == 'InstanceSegmentation' || !has(self.model.name)
                || !(self.model.name in ['hovernet', 'hovernet-fast', 'hovernet-small']))
            - fieldPath: .metric.name
              message: InstanceSegmentation needs pq or mpq
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (self.metric.name
                in ['pq', 'mpq']))
            - fieldPath: .dataset.types
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.trainer.command) || (self.task == 'InstanceSegmentation' || !has(self.dataset.types))
            - fieldPath: .model.patch
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.trainer.command) || (self.task == 'InstanceSegmentation' || !has(self.model.patch))
            - fieldPath: .metric.name
              message: InstanceSegmentation needs dataset.types for mpq
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (self.metric.name
                != 'mpq' || has(self.dataset.types)))
            - fieldPath: .model.patch
              message: InstanceSegmentation has a fixed patch with hovernet and hovernet-fast, and no
                margin with hovernet-small
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.model.patch)
                || !has(self.model.name) || self.model.name == 'hovernet-small' && self.model.patch.margin
                == 0))
            - fieldPath: .training.augmentation
              message: InstanceSegmentation cuts patches at random, and takes only flip
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || ([self.training.augmentation].all(a,
                a.cropPadding == 0 && a.cutout == 0 && !has(a.policy))))
            - fieldPath: .dataset.name
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.dataset.name)))
            - fieldPath: .dataset.index
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.dataset.index)))
            - fieldPath: .dataset.factory
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.dataset.factory)))
            - fieldPath: .dataset.imageSize
              message: InstanceSegmentation resizes nothing
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.dataset.imageSize)))
            - fieldPath: .dataset.labelNoise
              message: InstanceSegmentation has no class for an image
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.dataset.labelNoise)))
            - fieldPath: .training.balanceClasses
              message: InstanceSegmentation has no class for an image
              rule: has(self.trainer.command) || (self.task != 'InstanceSegmentation' || (!has(self.training.balanceClasses)))
            - fieldPath: .parameters
              message: without code of your own, the trainer reads only learningRate, momentum, weightDecay,
                batchSize, alpha, optimizer
              rule: has(self.model.factory) || has(self.dataset.factory) || has(self.training.loss) ||
                self.task.contains(':') || has(self.trainer.command) || self.parameters.all(name, name
                in ['learningRate', 'momentum', 'weightDecay', 'batchSize', 'alpha', 'optimizer'])
            - fieldPath: .parameters.optimizer
              message: needs choices among sgd, adam and adamw, and takes the place of training.optimizer.name
              rule: '!(''optimizer'' in self.parameters) || has(self.trainer.command) || (has(self.parameters[''optimizer''].choices)
                ? self.parameters[''optimizer''].choices.all(c, c in [''sgd'', ''adam'', ''adamw''])
                && !has(self.parameters[''optimizer''].when) && (!has(self.training.optimizer) || self.training.optimizer.name
                == ''sgd'') : has(self.model.factory) || has(self.dataset.factory) || has(self.training.loss)
                || self.task.contains('':'') || has(self.trainer.command))'
            - fieldPath: .parameters.momentum
              message: only sgd has momentum
              rule: '!(''momentum'' in self.parameters) || (!has(self.training.optimizer) || self.training.optimizer.name
                == ''sgd'') && (has(self.trainer.command) || !(''optimizer'' in self.parameters) || !has(self.parameters[''optimizer''].choices)
                || ''sgd'' in self.parameters[''optimizer''].choices)'
            - fieldPath: .parameters
              message: the trainer always needs learningRate, batchSize and alpha, so they take no when
              rule: has(self.trainer.command) || self.parameters.all(name, !(name in ['learningRate',
                'batchSize', 'alpha']) || !has(self.parameters[name].when))
            - fieldPath: .parameters.learningRate
              message: must be above 0
              rule: '!(''learningRate'' in self.parameters) || (!has(self.parameters[''learningRate''].choices)
                && !has(self.parameters[''learningRate''].switch) && (!has(self.parameters[''learningRate''].min)
                || [self.parameters[''learningRate''].min].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].max)
                || [self.parameters[''learningRate''].max].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].value)
                || [self.parameters[''learningRate''].value].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].values)
                || self.parameters[''learningRate''].values.all(x, x > 0.0)))'
            - fieldPath: .parameters.momentum
              message: must be at least 0 and below 1
              rule: '!(''momentum'' in self.parameters) || (!has(self.parameters[''momentum''].choices)
                && !has(self.parameters[''momentum''].switch) && (!has(self.parameters[''momentum''].min)
                || [self.parameters[''momentum''].min].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].max)
                || [self.parameters[''momentum''].max].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].value)
                || [self.parameters[''momentum''].value].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].values)
                || self.parameters[''momentum''].values.all(x, x >= 0.0 && x < 1.0)))'
            - fieldPath: .parameters.weightDecay
              message: must be at least 0
              rule: '!(''weightDecay'' in self.parameters) || (!has(self.parameters[''weightDecay''].choices)
                && !has(self.parameters[''weightDecay''].switch) && (!has(self.parameters[''weightDecay''].min)
                || [self.parameters[''weightDecay''].min].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].max)
                || [self.parameters[''weightDecay''].max].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].value)
                || [self.parameters[''weightDecay''].value].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].values)
                || self.parameters[''weightDecay''].values.all(x, x >= 0.0)))'
            - fieldPath: .parameters.batchSize
              message: must be a whole number from 2 to 65536
              rule: '!(''batchSize'' in self.parameters) || (!has(self.parameters[''batchSize''].choices)
                && !has(self.parameters[''batchSize''].switch) && (!has(self.parameters[''batchSize''].type)
                || self.parameters[''batchSize''].type != ''Float'') && (!has(self.parameters[''batchSize''].min)
                || [self.parameters[''batchSize''].min].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters[''batchSize''].max) || [self.parameters[''batchSize''].max].all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x)))) && (!has(self.parameters[''batchSize''].value)
                || [self.parameters[''batchSize''].value].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters[''batchSize''].values) || self.parameters[''batchSize''].values.all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x)))))'
            - fieldPath: .parameters.alpha
              message: must be from 0 to 1
              rule: '!(''alpha'' in self.parameters) || (!has(self.parameters[''alpha''].choices) &&
                !has(self.parameters[''alpha''].switch) && (!has(self.parameters[''alpha''].min) || [self.parameters[''alpha''].min].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].max) || [self.parameters[''alpha''].max].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].value) || [self.parameters[''alpha''].value].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].values) || self.parameters[''alpha''].values.all(x,
                x >= 0.0 && x <= 1.0)))'
            - fieldPath: .dataset.factory
              message: 'an AugSearch needs the images themselves: give name or uri'
              rule: '!has(self.dataset.factory)'
            - fieldPath: .parameters
              message: 'an AugSearch varies only the policy: give each parameter one value'
              rule: self.parameters.all(name, [self.parameters[name]].all(p, has(p.value) && !has(p.when)
                && !has(p.shapesNetwork)))
            - fieldPath: .dataset.selectOn
              message: an AugSearch keeps the test split for its comparison
              rule: self.dataset.selectOn != 'Test'
            - fieldPath: .parameters.alpha
              message: an AugSearch has no teacher
              rule: '!(''alpha'' in self.parameters)'
            - fieldPath: .operations
              message: names an operation twice
              rule: self.operations.all(a, self.operations.exists_one(b, a == b))
            - fieldPath: .trials.initial
              message: the random sampler never looks at a score
              rule: self.sampler.name != 'random' || !has(self.trials.initial)
            description: What to train and how to search.
          status:
            properties:
              phase:
                description: The conditions in one word.
                enum:
                - Pending
                - Running
                - Blocked
                - Suspended
                - Succeeded
                - Failed
                type: string
              stage:
                description: The earliest stage that has not ended, or else the last.
                enum:
                - Preparation
                - Search
                - Confirmation
                - Comparison
                type: string
              conditions:
                description: Finished, Succeeded, Failed, Blocked and Suspended.
                items:
                  properties:
                    type:
                      description: Finished is true whichever way the study ended.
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
                      description: Why, in one word.
                      maxLength: 128
                      type: string
                    message:
                      description: Why, and what to do about it.
                      maxLength: 2048
                      type: string
                    lastTransitionTime:
                      format: date-time
                      type: string
                      description: When `status` last changed.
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
                    description: Trials that ran to their end.
                    type: integer
                  failed:
                    description: Trials whose trainer kept crashing while others succeeded.
                    type: integer
                  pruned:
                    description: Trials that diverged, ran out of GPU memory or time, or were stopped
                      as not worth ending.
                    type: integer
                  running:
                    description: Trials in training.
                    type: integer
                  queued:
                    description: Trials that wait for a pod, for another attempt or for the study to
                      be resumed.
                    type: integer
                required:
                - succeeded
                - failed
                - pruned
                - running
                - queued
                type: object
                description: Trials by state.
              selectedOn:
                enum:
                - Validation
                - Test
                type: string
                description: The split that scores trials. If Test, testScore is no independent estimate.
              uri:
                maxLength: 4096
                type: string
                description: The study's folder in the store.
              gpuTime:
                properties:
                  heldSeconds:
                    description: For how long the study has held GPUs, times their number, whatever they
                      did meanwhile.
                    type: integer
                  trainingSeconds:
                    description: The part of that in which trials that have ended were training or being
                      scored.
                    type: integer
                  device:
                    description: Where a study has no GPUs, the place of each trial or worker counts
                      as one.
                    enum:
                    - GPU
                    - CPU
                    type: string
                required:
                - heldSeconds
                - trainingSeconds
                - device
                type: object
                description: The bill. While the study runs, it may be a minute old.
              dataChanged:
                maxLength: 1024
                type: string
                description: How the data now differs from the copy that the study trains on.
              warnings:
                items:
                  properties:
                    reason:
                      description: What is wrong, in one word.
                      maxLength: 128
                      type: string
                    message:
                      description: What is wrong, and what to do about it.
                      maxLength: 2048
                      type: string
                    count:
                      type: integer
                      description: How many images or classes it concerns.
                    examples:
                      items:
                        maxLength: 300
                        type: string
                      maxItems: 5
                      type: array
                      description: A few of them, by name.
                  required:
                  - reason
                  - message
                  type: object
                maxItems: 16
                type: array
                description: What does not stop the study, but is probably not what you want.
              rounded:
                additionalProperties:
                  type: number
                maxProperties: 8
                type: object
                description: The numbers that kubectl get shows, with fewer digits. Programs should read
                  the others.
              plannedTrials:
                description: The trials of all stages.
                type: integer
              best:
                properties:
                  trial:
                    description: The trial that first tried the policy.
                    type: integer
                  score:
                    description: That trial's score. As the best of many, it flatters the policy.
                    type: number
                  run:
                    description: The run, numbered from 0.
                    type: integer
                  confirmedScore:
                    type: number
                    description: The policy's mean score on fresh seeds, once confirmation has ended.
                required: &id001
                - trial
                - score
                - run
                type: object
                description: The entry of `runs` with the best score.
              runs:
                description: The choice of each run so far.
                items:
                  properties:
                    trial:
                      description: The trial that first tried the policy.
                      type: integer
                    score:
                      description: That trial's score. As the best of many, it flatters the policy.
                      type: number
                    run:
                      description: The run, numbered from 0.
                      type: integer
                    confirmedScore:
                      type: number
                      description: The policy's mean score on fresh seeds, once confirmation has ended.
                  required: *id001
                  type: object
                maxItems: 32
                type: array
              policy:
                properties:
                  uri:
                    description: Where the policy.json is.
                    maxLength: 4096
                    type: string
                  digest:
                    description: The digest of that file.
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  subPolicies:
                    description: The sub-policies of every run's choice.
                    items:
                      items:
                        properties:
                          op:
                            description: The operation.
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
                            description: The chance that it is applied.
                            maximum: 1
                            minimum: 0
                            type: number
                          magnitude:
                            description: Its strength. AutoContrast, Invert and Equalize have only one.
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
                required:
                - uri
                - digest
                - subPolicies
                type: object
                description: The result, once every run has chosen.
              comparison:
                properties:
                  scoredOn:
                    description: Test if the data has such a split. Validation favours the policy that
                      was chosen on it.
                    enum:
                    - Validation
                    - Test
                    type: string
                  searched:
                    properties:
                      mean:
                        description: Over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: Of that mean, from two seeds on. It leaves out the sampling error
                          of the split itself.
                      seeds:
                        description: How many networks gave a score.
                        type: integer
                    required: &id002
                    - mean
                    - seeds
                    type: object
                    description: With the pooled policy.
                  noPolicy:
                    properties:
                      mean:
                        description: Over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: Of that mean, from two seeds on. It leaves out the sampling error
                          of the split itself.
                      seeds:
                        description: How many networks gave a score.
                        type: integer
                    required: *id002
                    type: object
                    description: With only the spec's crop, flip and Cutout.
                  trivialAugment:
                    properties:
                      mean:
                        description: Over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: Of that mean, from two seeds on. It leaves out the sampling error
                          of the split itself.
                      seeds:
                        description: How many networks gave a score.
                        type: integer
                    required: *id002
                    type: object
                    description: With TrivialAugment, which needs no search.
                required:
                - scoredOn
                type: object
                description: Whether the search paid off.
            required:
            - phase
            - stage
            - conditions
            - trials
            - plannedTrials
            - runs
            type: object
            description: How the search is going.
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
        - rule: '(has(self.spec.metric) ? has(oldSelf.spec.metric) && self.spec.metric == oldSelf.spec.metric
            : !has(oldSelf.spec.metric)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.metric
        - rule: '(has(self.spec.training) ? has(oldSelf.spec.training) && self.spec.training == oldSelf.spec.training
            : !has(oldSelf.spec.training)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training
        - rule: '(has(self.spec.parameters) ? has(oldSelf.spec.parameters) && self.spec.parameters ==
            oldSelf.spec.parameters : !has(oldSelf.spec.parameters)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.parameters
        - rule: '(has(self.spec.trials.initial) ? has(oldSelf.spec.trials.initial) && self.spec.trials.initial
            == oldSelf.spec.trials.initial : !has(oldSelf.spec.trials.initial)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.trials.initial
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
        - rule: '(has(self.spec.runs) ? has(oldSelf.spec.runs) && self.spec.runs == oldSelf.spec.runs
            : !has(oldSelf.spec.runs)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.runs
        - rule: '(has(self.spec.subPolicies) ? has(oldSelf.spec.subPolicies) && self.spec.subPolicies
            == oldSelf.spec.subPolicies : !has(oldSelf.spec.subPolicies)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.subPolicies
        - rule: '(has(self.spec.operations) ? has(oldSelf.spec.operations) && self.spec.operations ==
            oldSelf.spec.operations : !has(oldSelf.spec.operations)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.operations
        - rule: '(has(self.spec.sampler) ? has(oldSelf.spec.sampler) && self.spec.sampler == oldSelf.spec.sampler
            : !has(oldSelf.spec.sampler)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.sampler
