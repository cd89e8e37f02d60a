//! Tries a request or a download again, waiting twice as long each time.

use std::{error::Error, fmt, time::Duration};

use anyhow::Result;
use reqwest::{
    StatusCode,
    header::{HeaderMap, RETRY_AFTER},
};

use super::progress::Progress;

/// GitHub's rate limit resets within the hour.
const MAX_WAIT: Duration = Duration::from_secs(65 * 60);

/// Whether and when another try may succeed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Again {
    Never,
    Soon,
    /// After this long at first, in place of the usual first wait.
    Slowly(Duration),
    /// The server has named the wait.
    After(Duration),
}

impl Again {
    /// For an HTTP answer that is not a success.
    pub fn of_answer(status: StatusCode, headers: &HeaderMap) -> Self {
        match status.as_u16() {
            408 | 429 | 500 | 502.. => retry_after(headers).map_or(Self::Soon, Self::After),
            _ => Self::Never,
        }
    }
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    headers.get(RETRY_AFTER)?.to_str().ok()?.trim().parse().ok().map(Duration::from_secs)
}

/// One failed try. Any other error is final.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// What to do if this was the last try.
    pub advice: String,
    pub again: Again,
    /// The server's answer, if it gave one.
    pub status: Option<StatusCode>,
}

impl Failure {
    pub fn status_of(error: &anyhow::Error) -> Option<StatusCode> {
        error.downcast_ref::<Self>()?.status
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.advice)
    }
}

impl Error for Failure {}

/// Of a broken connection, only this says anything new. It holds no address.
pub fn innermost_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

/// The tries that one piece of work has left.
#[derive(Debug, Clone, Copy)]
pub struct Retry {
    pub first_wait: Duration,
    retries: u32,
    failures: u32,
}

impl Retry {
    pub const NEVER: Self = Self::new(0, Duration::ZERO);

    pub const fn new(retries: u32, first_wait: Duration) -> Self {
        Self { first_wait, retries, failures: 0 }
    }

    pub fn run<T>(mut self, progress: &dyn Progress, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            match attempt() {
                Ok(value) => return Ok(value),
                Err(error) => self.wait(error, progress)?,
            }
        }
    }

    /// Sleeps until the next try, or returns the error if there is none.
    pub fn wait(&mut self, error: anyhow::Error, progress: &dyn Progress) -> Result<()> {
        let Some(failure) = error.downcast_ref::<Failure>() else { return Err(error) };
        let Some(delay) = self.delay(failure.again) else { return Err(error) };
        progress.warn(&format!("{}; trying again in {} s", failure.cause, delay.as_secs_f32().ceil()));
        std::thread::sleep(delay);
        Ok(())
    }

    fn delay(&mut self, again: Again) -> Option<Duration> {
        if self.failures == self.retries {
            return None;
        }
        let doubling = 1 << self.failures;
        self.failures += 1;
        match again {
            Again::Never => None,
            Again::Soon => Some(self.first_wait * doubling),
            Again::Slowly(first_wait) => Some(first_wait * doubling),
            Again::After(stated) => (stated <= MAX_WAIT).then(|| stated.max(self.first_wait)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_unless_the_server_states_one() {
        let seconds = Duration::from_secs;
        let waits = |again| {
            let mut retry = Retry::new(3, seconds(1));
            Vec::from_iter(std::iter::from_fn(|| retry.delay(again)).map(|delay| delay.as_secs()))
        };
        assert_eq!(waits(Again::Soon), [1, 2, 4]);
        assert_eq!(waits(Again::Slowly(seconds(60))), [60, 120, 240]);
        assert_eq!(waits(Again::After(seconds(7))), [7; 3]);
        assert!(waits(Again::Never).is_empty() && waits(Again::After(seconds(7200))).is_empty());
    }
}
