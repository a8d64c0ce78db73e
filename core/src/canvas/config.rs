use crate::a2ui::Mode;

/// How a canvas behaves.
#[derive(Clone, Copy, Debug)]
pub struct CanvasConfig {
    /// Report the content's height, for a canvas that stands in a chat. Off by default.
    pub inline: bool,
    /// Load a PDF itself instead of its wrapper page, as both phones need. Off by default.
    pub native_pdf: bool,
    /// For a listener, leave each action's status to
    /// [`report_action`](super::Canvas::report_action). Off by default.
    pub manual_action_status: bool,
    /// Whether documents and files of this host may reach other hosts. On by default.
    pub outside_network: bool,
    /// How strictly pushes are checked.
    pub mode: Mode,
}

impl Default for CanvasConfig {
    fn default() -> Self {
        Self {
            inline: false,
            native_pdf: false,
            manual_action_status: false,
            outside_network: true,
            mode: Mode::default(),
        }
    }
}
