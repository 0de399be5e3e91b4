//! `health_check`, which the client puts together from two routes.

use super::Client;
use crate::Result;
use crate::api::{Backend, Executor, ForgePilot, GetForgePilot, GetIndex, Health, Warning};

impl Client {
    /// Says which engine answers, how it can act, and what is missing on this desktop.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send), when the engine does not answer or is paused.
    pub async fn health_check(&self) -> Result<Health> {
        let index = self.send(GetIndex::new()).await?;
        let mut health = Health {
            ok: true,
            api_url: self.endpoint.engine().await?.url.clone(),
            backend: Backend {
                name: index.name,
                version: index.version,
                status: index.status,
                update: index.update,
                ..Backend::default()
            },
            warnings: index.warnings,
            ..Health::default()
        };
        // Only the vendor's engine lists no capabilities, and only it needs ForgePilot for real input.
        if !index.capabilities.is_empty() {
            health.executor = index.executor.unwrap_or_default();
        } else {
            health.forgepilot = self.send(GetForgePilot::new()).await.ok();
            let (real_input, warning) = real_input_status(health.forgepilot.as_ref());
            health.executor =
                Executor { accessibility: Some(true), real_input, ..Executor::default() };
            health.warnings.extend(warning);
        }
        let names = |tools: &[&str]| tools.iter().map(|&tool| tool.to_owned()).collect();
        health.executor.by_intent = names(&["ui_act"]);
        health.executor.by_element = names(&["ui_invoke", "ui_set_value", "ui_select_option"]);
        health.executor.by_synthetic_input = names(&["ui_send_keys", "ui_drag"]);
        Ok(health)
    }
}

/// Whether real input works, with a warning unless it surely does.
fn real_input_status(forgepilot: Option<&ForgePilot>) -> (Option<bool>, Option<Warning>) {
    let state = forgepilot.map(|it| (it.installed, it.port_responding.or(it.running)));
    let (real_input, code, message, next_action) = match state {
        Some((_, Some(true))) => return (Some(true), None),
        Some((Some(true), _)) => (
            Some(false),
            "forgepilot_instalado_parado",
            "ForgePilot, which makes real input, is installed but not answering",
            "Ask the person to start ForgePilot. Element actions work without it.",
        ),
        Some((Some(false), _)) => (
            Some(false),
            "forgepilot_nao_instalado",
            "ForgePilot, which makes real input, is not installed",
            "Use element actions, or ask the person to install ForgePilot.",
        ),
        _ => (
            None,
            "forgepilot_status_desconhecido",
            "the engine did not say whether ForgePilot, which makes real input, is running",
            "Prefer element actions, which work without it.",
        ),
    };
    let (code, message, next_action) = (code.into(), message.into(), next_action.into());
    (real_input, Some(Warning { code, message, next_action, ..Warning::default() }))
}
