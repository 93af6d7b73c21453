//! The options that say how a lead ended, and advice on them where a file leaves that unclear.

use analysis::history::{Outcome, OutcomeColumn, UnclearOutcomes};
use clap::Args;

#[derive(Args)]
pub struct OutcomeArgs {
    /// The column that says whether a lead converted: yes/no, true/false, 1/0 or có/không
    #[arg(long, value_name = "COLUMN")]
    pub outcome: String,
    /// The outcome that means converted, where it is no yes or no. May be repeated
    #[arg(long, value_name = "VALUE")]
    positive: Vec<String>,
    /// The outcome that means lost. Leads with neither outcome, such as open deals, are then left out. May be repeated
    #[arg(long, value_name = "VALUE")]
    negative: Vec<String>,
    /// An outcome that means still open, although it is spelled almost like one of the others. May be repeated
    #[arg(long, value_name = "VALUE")]
    open: Vec<String>,
}

impl OutcomeArgs {
    pub fn column(&self) -> Result<OutcomeColumn, analysis::Error> {
        let given = [
            (&self.positive, Outcome::Converted),
            (&self.negative, Outcome::Lost),
            (&self.open, Outcome::Open),
        ];
        let named = given
            .into_iter()
            .flat_map(|(values, outcome)| values.iter().map(move |it| (it.clone(), outcome)));
        OutcomeColumn::new(&self.outcome, named.collect())
    }
}

/// Returns the options that most likely say what the outcomes mean, ready to be pasted into a shell.
pub fn advice(UnclearOutcomes(guesses): &UnclearOutcomes) -> String {
    let options = |option: &str, outcome: Outcome| {
        let values = guesses.iter().filter(|guess| guess.counted_as == outcome).take(10);
        let options: Vec<String> =
            values.map(|guess| format!("{option} {}", for_shell(&guess.value))).collect();
        if options.is_empty() { format!("{option} VALUE") } else { options.join(" ") }
    };
    let (positive, negative) =
        (options("--positive", Outcome::Converted), options("--negative", Outcome::Lost));
    let blank = match guesses.iter().any(|guess| guess.value.is_empty() && guess.counted_as == Outcome::Open)
    {
        true => " If blank means lost, add --negative \"\" too.",
        false => "",
    };
    format!(
        "Name those that mean converted and lost, probably with: {positive} {negative} \
         (any other is then left out as still open; --open says so of one that looks misspelt).{blank}"
    )
}

fn for_shell(value: &str) -> String {
    match value.contains(['"', '$', '`', '\\', '!']) {
        true => format!("'{}'", value.replace('\'', r"'\''")),
        false => format!("\"{value}\""),
    }
}
