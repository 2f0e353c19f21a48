// What the API sends and takes.

/** Left, top, right and bottom. */
type Rect = [number, number, number, number];

interface ReadCell {
  text: string;
  status: Status;
  confidence: number;
  box: Rect;
  printed?: boolean;
  alternatives?: { text: string; confidence: number }[];
}

interface SheetAnswer {
  pages: Status[];
  tables: { page: number; cells: ReadCell[][] }[];
  lines: { page: number; numbers: ReadCell[] }[];
  unread: { page: number; box: Rect }[];
}

interface Expected {
  pattern?: string;
  min?: number;
  max?: number;
}

interface Field extends Expected {
  name: string;
  box: Rect;
}

interface Form {
  format: 1;
  image: string;
  fields: Field[];
}

// What the browser keeps.

/** How sheets are read. With no form, they are read as tables. */
interface Setup {
  /** It changes with the rest, and tells which sheets are to be read again. */
  id: string;
  form: Form | null;
  expected: Expected;
  reader: string;
}

/** What the server made of a page: a form's fields, or else grids. */
interface ReadPage {
  number: number;
  problem: string;
  fields: Record<string, ReadCell>;
  /** The form lies on the page turned clockwise by so many degrees. */
  rotation?: number;
  grids: ReadCell[][][];
}

/** A file, of one page or several. */
interface Sheet {
  id: string;
  name: string;
  /** The id of the set-up that gave `pages`. */
  setup: string;
  pages: ReadPage[];
}

/** What a person says is written at a place on a page. It may be what was read there. */
interface Correction {
  sheet: string;
  page: number;
  box: Rect;
  /** The cell's name at the time. */
  name: string;
  text: string;
}

// What the screen shows.

interface Page {
  id: string;
  sheet: Sheet;
  number: number;
  title: string;
  /** Why it has no cells, if it has none. */
  problem: string;
  /** The clockwise quarter turns by which it lies in its picture. */
  quarters: number;
  /** A form's fields are one grid of one row. */
  grids: Cell[][][];
  cells: Cell[];
}

interface Cell {
  id: string;
  page: Page;
  name: string;
  read: ReadCell;
  expected: Expected;
  correction: Correction | null;
  /** The correction, or else what was read. */
  text: string;
  mark: "sure" | "doubt" | "checked" | "words";
}

/** A page's pixels, and its size in the units of its boxes. */
interface PagePicture {
  canvas: HTMLCanvasElement;
  size: Pair;
}

interface PileState {
  setup: Setup;
  sheets: Sheet[];
  /** By sheet. */
  corrections: Map<string, Correction[]>;
  pages: Page[];
  /** The id of the chosen cell, or of a page. */
  chosen: string;
  isReviewing: boolean;
  isServerAway: boolean;
  isCancelled: boolean;
  readers: string[];
  /** Samples or a request to teach are on their way to the server. */
  isSending: boolean;
  job: Job | null;
}

/** The form that is being set up. */
interface Draft {
  image: string;
  picture: PagePicture | null;
  tables: ReadCell[][][] | null;
  fields: Field[];
  /** Places in `fields`. */
  selection: number[];
  /** The one selected field can be moved and resized. A new one cannot, as the next may adjoin it. */
  hasHandles: boolean;
  tool: "box" | "cell" | "row" | "column";
}
