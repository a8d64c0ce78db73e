//! What a user did.

pub type UserAction = easel_core::Action;

/// One thing that the user did on an A2UI surface or in an agent's page.
#[uniffi::remote(Record)]
pub struct UserAction {
    /// Unique to this action. Its status is reported to the page under the same id.
    pub id: String,
    /// The name that the agent gave the action.
    pub name: String,
    /// The surface that it came from.
    pub surface_id: String,
    /// The component that it came from.
    pub source_component_id: String,
    /// When it happened, in RFC 3339 form.
    pub timestamp: String,
    /// Its context with every binding resolved, as JSON.
    pub context_json: String,
    /// The whole action as JSON, in the A2UI version of its surface.
    pub message_json: String,
    /// Transport metadata with the data model, if the surface asked for `sendDataModel`.
    pub metadata_json: Option<String>,
}

/// The `CANVAS_A2UI …` line that tells an OpenClaw agent about an action. `host` is the device's
/// display name and `instance` its id.
#[uniffi::export]
fn agent_message(action: UserAction, session: &str, host: &str, instance: &str) -> String {
    easel_core::canvas::agent_message(&action, session, host, instance)
}
