// What the API sends.

type Status = "ok" | "uncertain" | "not_a_digit" | "blank" | "several_digits";
type Pair = [number, number];

interface ModelInfo {
  name: string;
  version: string;
  kind: string;
  device: string;
  refuses: boolean;
  parameters: number;
  ok_confidence: number;
  validation: { count: number; wrong: number } | null;
}

interface ModelList {
  default: string;
  models: ModelInfo[];
  notice: string | null;
}

interface Prediction {
  model: string;
  version: string;
  status: Status;
  digit: number | null;
  confidence: number;
  probabilities: number[] | null;
}

interface Levels {
  low: number;
  high: number;
  data: string;
}

interface Explanation extends Prediction {
  input_values: Levels;
  layers: { shape: number[]; activations: Levels; exact?: Record<string, string> }[];
  steps?: number[][];
}

interface Layer {
  name: string;
  kind: string;
  settings: {
    activation?: string;
    steepness?: number;
    residual?: boolean;
    source?: string;
    method?: string;
    along?: string;
    size?: number;
    width?: number;
    table?: number[][] | null;
  };
  input_shape: number[];
  shape: number[];
  window: { size: Pair; stride: Pair; margin: Pair } | null;
  parameters: number;
  multiplications: number;
}

interface Milestone {
  epoch: number;
  loss: number;
  accuracy: number;
  validation_loss: number;
  validation_accuracy: number;
}

interface Anatomy {
  version: string;
  input_shape: Pair;
  classes: string[];
  members: {
    family: string;
    layers: Layer[];
    history: Milestone[];
    training_seconds?: number | null;
  }[];
}

interface WeightedSum {
  shape: number[];
  weights: string;
  bias: number;
  recurrent?: string;
}

interface PreparationStep {
  name: string;
  shape: Pair;
  image: string;
}

interface Attribution {
  digit: number;
  confidence: number;
  shape: Pair;
  input_values: Levels;
  attribution: string;
  counterfactual: { digit: number; confidence: number; input_values: Levels } | null;
}

interface PagePreview {
  image: string;
  size: Pair;
  is_last: boolean;
  count: number;
}

interface ReadDigit {
  digit: number;
  confidence: number;
  box: [number, number, number, number];
}

interface ReaderSteps {
  input: string;
  stride: number;
  symbols: string;
  probabilities: number[][];
}

interface ReadText {
  status: Status;
  text: string;
  confidence: number;
}

interface Alternative {
  text: string;
  confidence: number;
}

interface ReadNumber extends ReadText {
  box: number[];
  digits: ReadDigit[];
  steps: ReaderSteps | null;
  alternatives: Alternative[];
}

interface ReadLine extends ReadText {
  page: number;
  numbers: ReadNumber[];
}

interface ReadAnswer extends ReadText {
  /** Writing that gave no number, and may be one. */
  unread: { page: number; box: number[] }[];
  /** The detector's map of each page, if the steps were asked for. */
  maps: string[] | null;
  model: string;
  lines: ReadLine[];
  pages: Status[];
}

interface Sample {
  id: string;
  label: string;
  thumbnail: string | null;
}

interface SampleList {
  counts: Record<string, number>;
  samples: Sample[];
}

interface JobRequest {
  recipe: string;
  name: string;
  data: string[];
  start?: string;
  epochs?: number;
  learning_rate?: number;
  batch_size?: number;
}

interface Job {
  request: JobRequest;
  status: "running" | "done" | "failed" | "cancelled";
  log: string[];
  step: number;
  steps: number;
  /** Step, loss and accuracy. */
  curve: [number, number, number][];
  history: (Milestone & { step: number })[];
  filters: string[];
}

interface JobChoices {
  recipes: { name: string; about: string }[];
  trained_models: string[];
}

// What the page keeps.

type Ask = ReturnType<typeof import("./api.js").enquirer>;

/** One state of the ink, as the server gets it. */
interface Submission {
  scene: Scene;
  /** The picture on the pad, if it is sent as it came. */
  upload: Picture | null;
  /** The file for the models of single digits, the ways to ask, and the part that the pad shows. */
  sent(): { image: BodyInit; ask: Ask; askOfAllPages: Ask; viewBox: number[] };
}

/** What the reader made of the ink. */
interface Numbers {
  answer: ReadAnswer;
  doubtful: Set<ReadDigit>;
  viewBox: number[];
  upload: Picture | null;
}

/** What <inkwise-pad> tells its page. */
interface PadAnswer extends ReadText {
  alternatives: Alternative[];
  /** What the ink looks like, if no likely reading fits. */
  misfit: string;
}

interface Stroke {
  erases: boolean;
  width: number;
  points: Pair[];
}

/** An uploaded file, and how the server decoded it. */
interface Picture {
  file: Blob;
  /** The file, or a picture of a PDF's first page. */
  image: Blob;
  preview: PagePreview;
  /** The file in base64, if it is small enough for a link. */
  encoded: string | null;
  bitmap: ImageBitmap;
}

/** A file that is not on the pad yet. */
interface Upload {
  file: Blob;
  place(picture: Picture): void;
  tries: number;
}

interface Sketch {
  strokes: Stroke[];
  picture: Picture | null;
}

interface Distortion {
  rotate: number;
  across: number;
  down: number;
  noise: number;
}

interface Scene {
  sketch: Sketch;
  distortion: Distortion;
  /** The pad's width over its height. */
  aspect: number;
}

interface Tensor {
  shape: number[];
  values: Float32Array;
}

/** One network's forward pass. `inside` is filled only for the layers that were asked for. */
interface Pass {
  input: Tensor;
  outputs: Tensor[];
  inside: Record<string, Tensor>[];
  /** A recurrent network's probabilities at each step. It is empty unless the answer is a digit. */
  steps?: number[][];
}

/** One state of the ink, and the models that are asked about it. */
interface Question {
  ink: Submission;
  model: ModelInfo;
  compared: ModelInfo[];
  reader: ModelInfo | undefined;
  writing: boolean;
  hadNumbers: boolean;
}

/** All that the server said to one question. */
interface Reading {
  ink: Submission;
  sketch: Sketch;
  writing: boolean;
  /** The answer of `model`. */
  prediction: Prediction;
  predictions: Map<string, Prediction>;
  /** Null unless the ink is better taken for whole numbers than for one digit. */
  numbers: Numbers | null;
  /** The number that the reader made of ink that is answered as one digit. */
  dissent: string;
  model: ModelInfo;
  anatomy: Anatomy;
  /** Empty for an ensemble. */
  layers: Layer[];
  pass: Pass | null;
  seen: Tensor | null;
  opened: Opened | null;
}

/** The unit whose arithmetic is shown. */
interface Opened {
  layer: string;
  unit: number;
  sums: Record<string, WeightedSum>;
}

interface State extends Scene {
  models: ModelInfo[];
  readers: ModelInfo[];
  defaultModel: string;
  /** What the server says if its default model stands in for a missing one. */
  defaultNotice: string;
  upload: Upload | null;
  erasing: boolean;
  brush: number;
  /** The pen is down, or was lifted so lately that another stroke may follow. */
  writing: boolean;
  model: string;
  reader: string;
  compared: string[];
  view: string;
  layer: string;
  unit: number | null;
  /** A map's cell, counted row by row. */
  cell: number | null;
  /** The cell under the pointer, which is shown in passing. */
  pointed: { map: number; cell: number } | null;
  /** The input map whose part in a convolution is laid out. */
  source: number | null;
  step: number | null;
  digit: number | null;
  /** The digit that "Why" sets against the chosen one. */
  rival: number | null;
  reading: Reading | null;
  /** Why there is no reading, if asking for one failed. */
  failure: string;
  /** Counts the presses of "Try again". */
  attempt: number;
  /** The open part of "Teach and train"; empty while that is shut. */
  studio: string;
  samples: SampleList | null;
  job: Job | null;
  offline: boolean;
  dark: boolean;
}

/** A rectangle of values to paint; NaN leaves a gap. */
interface Plane {
  rows: number;
  columns: number;
  at(row: number, column: number): number;
}

interface Box {
  top: number;
  left: number;
  rows: number;
  columns: number;
}

/** Colours for values from `least` to `limit`, as opaque RGBA pixels. */
interface Scale {
  least: number;
  limit: number;
  pixel(value: number): number;
}

/** A part of the page that is built once and then kept up to date. */
interface View {
  element: HTMLElement;
  show(reading: Reading): void;
}

interface LayerView {
  element: HTMLElement;
  show(pass: Pass, opened: Opened | null): void;
}
