//! Keeping one bad item from failing its batch.

use std::panic::AssertUnwindSafe;

use entities::StoreError;
use futures_util::FutureExt;

/// Runs `work` on the whole batch. If the database blames a row or `work` panics, it runs again for each item by
/// itself, so that the bad one fails alone.
pub async fn isolating_bad_rows<T, R>(
    items: &[T],
    work: impl AsyncFn(&[T]) -> Result<Vec<R>, StoreError>,
) -> Vec<Result<R, StoreError>> {
    let attempt = async |items: &[T]| unless_it_panics(work(items)).await;
    match attempt(items).await {
        Err(error) if !error.is_transient() && items.len() > 1 => {
            let mut answers = Vec::with_capacity(items.len());
            while let Some(item) = items.get(answers.len()) {
                let result = attempt(std::slice::from_ref(item)).await;
                // If the database itself fails meanwhile, the rest would only fail one by one.
                let is_outage = result.as_ref().is_err_and(StoreError::is_transient);
                answers.extend(one_each(result, if is_outage { items.len() - answers.len() } else { 1 }));
            }
            answers
        }
        result => one_each(result, items.len()),
    }
}

pub async fn unless_it_panics<R>(work: impl Future<Output = Result<R, StoreError>>) -> Result<R, StoreError> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(StoreError::Panicked))
}

fn one_each<R>(result: Result<Vec<R>, StoreError>, count: usize) -> Vec<Result<R, StoreError>> {
    match result {
        Ok(answers) => answers.into_iter().map(Ok).collect(),
        Err(error) => (0..count).map(|_| Err(error.clone())).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[actix::test]
    async fn a_bad_row_fails_alone_and_an_outage_fails_all() {
        let refused = StoreError::Refused("two".into());
        let picky =
            async |items: &[u8]| if items.contains(&2) { Err(refused.clone()) } else { Ok(items.to_vec()) };
        assert_eq!(isolating_bad_rows(&[1, 2, 3], picky).await, [Ok(1), Err(refused.clone()), Ok(3)]);

        let away = async |_: &[u8]| Err::<Vec<u8>, _>(StoreError::TimedOut);
        assert_eq!(
            isolating_bad_rows(&[1, 2], away).await,
            [Err(StoreError::TimedOut), Err(StoreError::TimedOut)]
        );
    }

    #[actix::test]
    async fn an_item_that_panics_fails_alone() {
        let divide = async |items: &[u8]| Ok(items.iter().map(|item| 6 / item).collect());
        assert_eq!(isolating_bad_rows(&[1, 0, 3], divide).await, [Ok(6), Err(StoreError::Panicked), Ok(2)]);
    }
}
