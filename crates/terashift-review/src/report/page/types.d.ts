// The shape of migration_report.json, as far as the page reads it.

type Standing = "ready" | "review" | "manual" | "blocked" | "unparsed" | "rejected";
type Counts = { total: number } & Partial<Record<Standing, number>>;
type Hours = [least: number, most: number];
type Lines = [first: number, last: number];
type BeforeAndAfter = { mechanical: number; optimized: number };
type Verdict = { level: string; reason?: string; sqlstate?: string; line?: number };
type VerdictCounts = Record<"total" | "passed" | "rejected" | "blocked" | "unsupported", number>;
type Child = Node | string | number | false | null | undefined;

interface MigrationReport {
  terashift_version: string;
  summary: { files: number; statements: Counts; objects: Counts; failing_findings: number };
  standings: { all: Counts; by_kind: Record<string, Counts>; by_database: Record<string, Counts> };
  risks: { findings: number; statements: number; rules: [rule: string, findings: number][] };
  root_causes: RootCause[];
  effort: { hours: Hours; items: { work: string; count: number; rate: Hours }[] };
  baseline: Counts | null;
  validation: Validation | null;
  tuning: Tuning | null;
  plan: Plan | null;
  rules: Record<string, { title: string }>;
  objects: DatabaseObject[];
  files: SourceFile[];
  findings: Finding[];
}

type PlanPart = "capacity" | "workload_management" | "cold_data" | "sharing";
type PlanSection = { title: string; items: PlanItem[]; collect: string[] };
type Plan = { as_of: string } & Record<PlanPart, PlanSection>;

interface PlanItem {
  name: string;
  summary: string;
  evidence: string[];
  assumptions: string[];
  scripts: { path: string; text: string }[];
}

interface RootCause {
  cause: string;
  rule?: string;
  unblocks: number;
  objects: number[];
  statements: number;
}

interface DatabaseObject {
  name: string;
  kind: string;
  target: string;
  standing: Standing;
  file: number;
  statement: number;
  obstacle?: string;
  wave?: number;
  needs?: number[];
  table?: Table;
  verdict?: Verdict;
}

interface Table {
  design: Design;
  mechanical_design?: Design;
  reasons: string[];
  is_set: boolean;
  unique_keys: string[][];
  renamed_columns?: [teradata: string, redshift: string][];
}

interface Design {
  dist_style: string;
  dist_key?: string;
  sort_key?: string[];
  interleaved?: boolean;
  skips_backup?: boolean;
}

interface SourceFile {
  path: string;
  statements: Statement[];
}

interface Statement {
  status: Standing;
  source_lines: Lines;
  output_lines: Lines;
  verdict?: Verdict;
}

interface Finding {
  rule: string;
  severity: "note" | "review" | "manual" | "error";
  path: string;
  line: number;
  statement: number;
  object?: string;
  consequence: string;
  remedy: string;
  excuse?: "baseline" | { waived: string };
}

interface Validation {
  statements: VerdictCounts;
  problems: { place: string; verdict: Verdict }[];
  measurement: Measurement | null;
}

interface Measurement {
  rows: number;
  bytes_moved: BeforeAndAfter;
  blocks_read: BeforeAndAfter;
  queries: {
    source: string;
    results: string | { "not-run": string };
    bytes_moved: BeforeAndAfter;
  }[];
  failure?: string;
}

interface Tuning {
  bytes_moved: BeforeAndAfter;
  bytes_stored: BeforeAndAfter;
  tables: TableTuning[];
  joins: Join[];
  advice: { kind: string; objects: number[]; text: string; sql?: string }[];
}

interface TableTuning {
  object: number;
  rows?: number;
  bytes?: number;
  runner_up?: { distribution: string };
  ruled_out?: string[];
  missing?: string[];
}

interface Join {
  left: { object: number; column: string };
  right: { object: number; column: string };
  runs: number;
  bytes_moved: BeforeAndAfter;
}
