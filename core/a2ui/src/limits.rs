//! How much an agent or a page may ask for. Each limit is far above real use.

/// Bytes in one push, or in one message of a stream.
pub const PUSH_BYTES: usize = 32 << 20;
/// Messages that a stream holds back while it waits for the `*/` of a comment.
pub(crate) const COMMENTED_MESSAGES: usize = 8;
/// Levels of JSON inside one message.
pub(crate) const JSON_DEPTH: usize = 50;
/// Levels of components below a surface.
pub(crate) const TREE_DEPTH: usize = 50;
/// Function calls inside one another.
pub(crate) const CALL_DEPTH: usize = 16;
/// `formatString` templates that come from the data, inside one another.
pub(crate) const BOUND_TEMPLATE_DEPTH: usize = 2;
/// Levels of Markdown blocks and spans.
pub(crate) const MARKDOWN_DEPTH: usize = 32;
/// Bytes of Markdown in one text, with those that the cells of its tables take.
pub(crate) const MARKDOWN_BYTES: usize = 1 << 20;
/// Segments in a data path.
pub(crate) const PATH_SEGMENTS: usize = 32;
/// Bytes in the whole path of a template's rows, which each row holds a copy of.
pub(crate) const ROWS_PATH_BYTES: usize = 4096;
/// The highest list index that a write may skip ahead to. Appending has no such limit.
pub(crate) const LIST_INDEX: usize = 10_000;
/// Bytes in the id of a surface or a component, which every row, call and fault holds a copy of.
pub(crate) const ID_BYTES: usize = 1024;
pub(crate) const SURFACES: usize = 256;
/// Components in one surface.
pub(crate) const COMPONENTS: usize = 200_000;
/// Memory held by the data of all surfaces, and by all that one push writes.
pub(crate) const DATA_BYTES: usize = 256 << 20;
/// Nodes of one surface on a page, after shared children and templates are expanded.
pub(crate) const VIEW_NODES: usize = 250_000;
/// Nodes of all surfaces on a page, with the rows that scrolling has brought in.
pub(crate) const PAGE_NODES: usize = 2 * VIEW_NODES;
/// Resolved text, ids and paths of all surfaces on a page.
pub(crate) const VIEW_BYTES: usize = 64 << 20;
/// Nodes in an outline, which holds every row of every list.
pub(crate) const OUTLINE_NODES: usize = 4_000_000;
pub(crate) const OUTLINE_BYTES: usize = 256 << 20;
/// Bytes that the expressions of one component may copy or build.
pub(crate) const EVALUATION_BYTES: usize = 16 << 20;
/// The same for all components in one frame, and for those of a surface in an outline.
pub(crate) const FRAME_EVALUATION_BYTES: u64 = 256 << 20;
/// What visiting one node counts towards those.
pub(crate) const WORK_FOR_A_NODE: u64 = 256;
pub(crate) const OUTLINE_EVALUATION_BYTES: u64 = 4 << 30;
/// Replaced records that a view tells apart between two patches. Past that, all rows start afresh.
pub(crate) const REPLACED_RECORDS: usize = 100_000;
/// Memory for the replaced data that a screen may still show, and a tap may therefore need.
pub(crate) const HISTORY_BYTES: usize = 16 << 20;
/// Bytes in one action's context, and in one value that a user enters.
pub(crate) const ACTION_BYTES: usize = 1 << 20;
pub(crate) const REGEX_BYTES: usize = 1024;
/// Groups of a pattern inside one another.
pub(crate) const REGEX_DEPTH: usize = 64;
/// Characters, classes, groups and choices in a pattern, with its repeated groups written out.
pub(crate) const REGEX_PARTS: usize = 48 << 10;
pub(crate) const REGEX_INPUT_BYTES: usize = 16 << 10;
/// The work of one match, in the units of the evaluation budget.
pub(crate) const REGEX_WORK: usize = 8_000_000;
/// Calls to the app's or the agent's functions that are awaited or remembered.
pub(crate) const CALLS: usize = 4096;
/// Errors, and warnings, in one report.
pub(crate) const DIAGNOSTICS: usize = 100;

/// A template with more rows than this shows only a window of them.
pub(crate) const UNWINDOWED_ROWS: usize = 100;
pub(crate) const FIRST_WINDOW_ROWS: usize = 40;
pub(crate) const WINDOW_ROWS: usize = 500;
