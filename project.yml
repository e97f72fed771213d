title: "Bootstrap an entity tagger from seeds"
description: >
  Learn a tagger and readable rules from unlabelled text and about 20 example names. It runs on
  a model-written sample by default. Point the vars at your own files, as in
  `spacy project run bootstrap . --vars.corpus mine.txt --vars.seeds seeds.tsv --vars.dev gold.jsonl`.
  To add the decisions that you downloaded from the report, run
  `spacy project run review . --vars.feedback PATH` with the same vars.
  With labelled sentences in place of seeds, run `few-labels`, or `few-labels-and-text` to learn
  from unlabelled text as well.

vars:
  corpus: "assets/sample/corpus.txt"
  seeds: "assets/sample/seeds.tsv"
  # Gold data for the scores. With none, run `convert` and `learn` alone.
  dev: "assets/sample/dev.jsonl"
  lang: "en"
  config: "configs/project.cfg"
  output: "training/bootstrap"
  # For `review`: the file that the report downloads.
  feedback: "feedback.tsv"
  # For `few-labels`. `few-labels-and-text` reads `corpus` too, as the unlabelled text.
  labelled: "assets/sample/labelled.jsonl"
  train_output: "training/few-labels"
  distill_output: "training/distilled"
  gpu_id: 0
  name: "tallor"
  version: "0.1.0"

directories: ["assets", "configs", "corpus", "metrics", "packages", "training"]

# BC5CDR (Li et al. 2016, public domain). Fetch it with `spacy project assets`.
assets:
  - dest: "assets/bc5cdr/CDR_TrainingSet.PubTator.txt"
    url: "https://raw.githubusercontent.com/HazyResearch/ddbiolib/aca00a27af8d644c9ab66cbeda131fedfc3f3ccb/ddbiolib/datasets/data/CDR.Corpus.v010516/CDR_TrainingSet.PubTator.txt"
    checksum: "45bb1f679d5b1a055eae3d4a9f67ac74"
    description: "BC5CDR: 500 abstracts whose text is bootstrapped on"
  - dest: "assets/bc5cdr/CDR_DevelopmentSet.PubTator.txt"
    url: "https://raw.githubusercontent.com/HazyResearch/ddbiolib/aca00a27af8d644c9ab66cbeda131fedfc3f3ccb/ddbiolib/datasets/data/CDR.Corpus.v010516/CDR_DevelopmentSet.PubTator.txt"
    checksum: "2dfda7a1dc66a5599417a9db2417084b"
    description: "BC5CDR: 500 abstracts for tuning"
  - dest: "assets/bc5cdr/CDR_TestSet.PubTator.txt"
    url: "https://raw.githubusercontent.com/HazyResearch/ddbiolib/aca00a27af8d644c9ab66cbeda131fedfc3f3ccb/ddbiolib/datasets/data/CDR.Corpus.v010516/CDR_TestSet.PubTator.txt"
    checksum: "96b142b3cc1774d7437c285a88b9694c"
    description: "BC5CDR: 500 abstracts for published scores"

workflows:
  bootstrap:
    - convert
    - learn
    - evaluate
  review:
    - convert
    - learn-feedback
    - evaluate
  few-labels:
    - train
    - evaluate-trained
  few-labels-and-text:
    - convert
    - train-with-text
    - evaluate-trained

# Two bare vars must not follow each other in a list: interpolation would join them into one.
# A run reads its folder's feedback.tsv. That is listed as an output, since a dep must exist, and
# a change to either makes a step run again.
commands:
  - name: "convert"
    help: "Check the corpus, and write it as JSONL"
    script:
      - "python -m spacy_tallor convert \"${vars.corpus}\" corpus/train.jsonl"
    deps: ["${vars.corpus}"]
    outputs: ["corpus/train.jsonl"]

  - name: "learn"
    help: "Learn a tagger and rules from the corpus and the seeds"
    script:
      - "python -m spacy_tallor bootstrap corpus/train.jsonl --seeds \"${vars.seeds}\" --output \"${vars.output}\" --lang \"${vars.lang}\" --config \"${vars.config}\""
    deps: ["${vars.seeds}", "corpus/train.jsonl", "${vars.config}"]
    outputs: ["${vars.output}/pipeline", "${vars.output}/rules.jsonl", "${vars.output}/report.html"]
    outputs_no_cache: ["${vars.output}/feedback.tsv"]

  - name: "learn-feedback"
    help: "Like learn, and add a downloaded feedback file to the earlier rounds"
    script:
      - "python -m spacy_tallor bootstrap corpus/train.jsonl --seeds \"${vars.seeds}\" --output \"${vars.output}\" --lang \"${vars.lang}\" --config \"${vars.config}\" --feedback \"${vars.feedback}\""
    deps: ["${vars.seeds}", "corpus/train.jsonl", "${vars.config}", "project.yml", "${vars.feedback}"]
    outputs: ["${vars.output}/pipeline", "${vars.output}/rules.jsonl", "${vars.output}/report.html"]
    outputs_no_cache: ["${vars.output}/feedback.tsv"]

  - name: "evaluate"
    help: "Score the tagger on the gold data"
    script:
      - "python -m spacy_tallor evaluate \"${vars.output}/pipeline\" \"${vars.dev}\" --output metrics/dev.json --force"
    deps: ["${vars.output}/pipeline", "${vars.dev}"]
    outputs: ["metrics/dev.json"]

  - name: "fine-tune"
    help: "Like learn, and then fine-tune the encoder on the weak labels, on the CPU"
    script:
      - "python -m spacy_tallor bootstrap corpus/train.jsonl --seeds \"${vars.seeds}\" --output \"${vars.output}\" --lang \"${vars.lang}\" --config \"${vars.config}\" --fine-tune"
    deps: ["${vars.seeds}", "corpus/train.jsonl", "${vars.config}"]
    outputs: ["${vars.output}/pipeline", "${vars.output}/rules.jsonl", "${vars.output}/report.html"]
    outputs_no_cache: ["${vars.output}/feedback.tsv"]

  - name: "train-gpu"
    help: "Like fine-tune, on a GPU"
    script:
      - "python -m spacy_tallor bootstrap corpus/train.jsonl --seeds \"${vars.seeds}\" --output \"${vars.output}\" --lang \"${vars.lang}\" --config \"${vars.config}\" --fine-tune --gpu-id \"${vars.gpu_id}\""
    deps: ["${vars.seeds}", "corpus/train.jsonl", "${vars.config}"]
    outputs: ["${vars.output}/pipeline", "${vars.output}/rules.jsonl", "${vars.output}/report.html"]
    outputs_no_cache: ["${vars.output}/feedback.tsv"]

  - name: "train"
    help: "Learn a tagger from the labelled sentences alone"
    script:
      - "python -m spacy_tallor train \"${vars.labelled}\" --output \"${vars.train_output}\" --lang \"${vars.lang}\" --config \"${vars.config}\""
    deps: ["${vars.labelled}", "project.yml", "${vars.config}"]
    outputs: ["${vars.train_output}/pipeline"]

  - name: "train-with-text"
    help: "Learn a tagger and rules from the labelled sentences and the corpus"
    script:
      - "python -m spacy_tallor train \"${vars.labelled}\" --unlabelled corpus/train.jsonl --output \"${vars.train_output}\" --lang \"${vars.lang}\" --config \"${vars.config}\""
    deps: ["${vars.labelled}", "corpus/train.jsonl", "${vars.config}"]
    outputs: ["${vars.train_output}/pipeline", "${vars.train_output}/rules.jsonl", "${vars.train_output}/report.html"]
    outputs_no_cache: ["${vars.train_output}/feedback.tsv"]

  - name: "evaluate-trained"
    help: "Score the tagger from train or train-with-text on the gold data"
    script:
      - "python -m spacy_tallor evaluate \"${vars.train_output}/pipeline\" \"${vars.dev}\" --output metrics/few-labels.json --force"
    deps: ["${vars.train_output}/pipeline", "${vars.dev}"]
    outputs: ["metrics/few-labels.json"]

  - name: "distill"
    help: "Train a small, fast tagger to imitate the one from learn, and score it"
    script:
      - "python -m spacy_tallor distill \"${vars.output}/pipeline\" corpus/train.jsonl --output \"${vars.distill_output}\" --config \"${vars.config}\""
      - "python -m spacy_tallor evaluate \"${vars.distill_output}/pipeline\" \"${vars.dev}\" --output metrics/distilled.json --force"
    deps: ["${vars.config}", "corpus/train.jsonl", "${vars.output}/pipeline", "${vars.dev}"]
    outputs: ["${vars.distill_output}/pipeline", "metrics/distilled.json"]

  - name: "package"
    help: "Build a wheel of the tagger"
    script:
      - "python -m spacy package \"${vars.output}/pipeline\" packages --name \"${vars.name}\" --version \"${vars.version}\" --build wheel --force"
    deps: ["${vars.output}/pipeline"]
    outputs_no_cache: ["packages/${vars.lang}_${vars.name}-${vars.version}/dist"]
