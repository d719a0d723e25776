//! What a person wants to know first of a config.

use serde_json::Value;
use tensorhold_model::ModelBuilder;

use crate::Config;

pub(crate) fn summarize(config: &Config, model: &mut ModelBuilder) {
    let text = |key| config.get(key).and_then(Value::as_str);
    if let Some(class) = config.class() {
        model.summarize("class", class);
        model.metadata("class", class);
    }
    model.summarize("modules", modules(config).join(", "));
    if let Some(rate) = config.sample_rate() {
        model.summarize("sample rate", format_args!("{rate} Hz"));
        model.metadata("sample_rate", rate);
    }
    model.summarize("tokenizer", tokenizer(config).join(", "));
    if let Some(version) = text("nemo_version") {
        model.metadata("nemo_version", version);
    }
}

fn modules(config: &Config) -> Vec<String> {
    let entries = config.model().as_object().into_iter().flatten();
    entries.filter_map(|(key, module)| Some(format!("{key} ({})", class_name(module)?))).collect()
}

/// A module's class without its Python path. The oldest configs say `cls`.
fn class_name(module: &Value) -> Option<&str> {
    module.get("_target_").or(module.get("cls"))?.as_str()?.rsplit('.').next()
}

fn tokenizer(config: &Config) -> Vec<String> {
    let mut facts = Vec::new();
    if let Some(tokenizer) = config.get("tokenizer") {
        let kinds = ["library", "type"].into_iter().filter_map(|key| tokenizer.get(key)?.as_str());
        facts.extend(kinds.chain(class_name(tokenizer)).map(String::from));
        if let Some(languages) = tokenizer.get("langs").and_then(Value::as_object) {
            facts.push(format!(
                "for {}",
                Vec::from_iter(languages.keys().map(String::as_str)).join(" ")
            ));
        }
    }
    let vocabularies = ["decoder.vocabulary", "joint.vocabulary", "labels"];
    let vocabulary = vocabularies.into_iter().find_map(|key| config.get(key)?.as_array());
    facts.extend(
        vocabulary
            .filter(|tokens| !tokens.is_empty())
            .map(|tokens| format!("{} labels", tokens.len())),
    );
    facts
}
