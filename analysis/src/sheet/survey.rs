//! Looking at each column that rules read as times or numbers, before any of its cells is scored.

use std::collections::BTreeMap;

use domain::rules::{Field, ScoringConfig, Test};

use super::{DateSurvey, Error, Sheet, numbers::NumberSurvey};

impl Sheet {
    /// Returns the rules with the order of day and month settled for each column that they read as times.
    ///
    /// It fails where a column's dates or numbers could be misread, and no option of the rules settles them.
    pub(super) fn settle_dates(&mut self, config: &ScoringConfig) -> Result<ScoringConfig, Error> {
        let notation = config.notation();
        let comparisons = || config.rules().iter().flat_map(|rule| rule.condition.comparisons());
        let decays = config.rules().iter().filter_map(|rule| Some(&rule.decay.as_ref()?.field));
        let times = comparisons().filter(|it| it.reads_a_time()).map(|it| &it.field).chain(decays);
        let may_guess = notation.locale.is_none() && notation.thousands_separator.is_none();
        let numbers = comparisons()
            .filter(|it| {
                may_guess
                    && it.separator.is_none()
                    && matches!(it.test, Test::NumberIn(_) | Test::NumberWithin(_))
            })
            .map(|it| &it.field);
        let (mut dates, mut numbers) =
            (self.surveys::<DateSurvey>(times)?, self.surveys::<NumberSurvey>(numbers)?);
        if !dates.is_empty() || !numbers.is_empty() {
            self.skim(&mut |row| {
                dates.iter_mut().for_each(|(&column, survey)| survey.observe(row, column));
                numbers.iter_mut().for_each(|(&column, survey)| survey.observe(row, column));
            })?;
        }
        numbers.into_iter().try_for_each(|(column, survey)| survey.check(self.columns().name(column)))?;

        let mut orders = BTreeMap::new();
        for (column, survey) in dates {
            let (settled, note) = survey.settle(self.columns().name(column), notation)?;
            orders.extend(settled.date_order.map(|order| (column, order)));
            if let Some(note) = note.filter(|note| !self.notes.contains(note)) {
                self.notes.push(note);
            }
        }
        let mut settled = config.clone();
        for field in config.fields() {
            if let Some(&order) = self.column_of(field)?.and_then(|column| orders.get(&column)) {
                settled.settle_date_order(field, order);
            }
        }
        Ok(settled)
    }

    pub(super) fn column_of(&self, field: &Field) -> Result<Option<usize>, Error> {
        field.profile_path().map_or(Ok(None), |name| self.find(name))
    }

    /// Returns a new survey for the column of each field that has one.
    fn surveys<'a, S: Default>(
        &self,
        fields: impl Iterator<Item = &'a Field>,
    ) -> Result<BTreeMap<usize, S>, Error> {
        let columns = fields.filter_map(|field| self.column_of(field).transpose());
        columns.map(|column| Ok((column?, S::default()))).collect()
    }
}
