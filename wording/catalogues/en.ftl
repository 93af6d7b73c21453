### English. A test checks that every catalogue has exactly the messages that the code uses.

## Numbers, dates and lists

thousands-mark = ,
decimal-mark = { "." }
percent = { $number }%
# A date also gets $dd and $mm, which have two digits.
date =
    { $day } { $month ->
        [1] Jan
        [2] Feb
        [3] Mar
        [4] Apr
        [5] May
        [6] Jun
        [7] Jul
        [8] Aug
        [9] Sep
        [10] Oct
        [11] Nov
       *[12] Dec
    } { $year }
days =
    { $count ->
        [one] { $number } day
       *[other] { $number } days
    }
list-and = { $first } and { $last }
list-or = { $first } or { $last }
list-more = { $count } more
yes = yes
no = no

## Fields

field-conversation-count = the number of conversations
field-message-count = the number of messages
field-lead-message-count = the number of messages from the lead
field-agent-message-count = the number of replies from staff
field-first-lead-message = the lead's first message
field-last-lead-message = the lead's last message
field-channels = the channel
field-lead-text = what the lead wrote
field-matched-message = the matching message

## Conditions

is = { $field } is { $value }
is-not = { $field } is not { $value }
contains = { $field } contains { $value }
does-not-contain = { $field } does not contain { $value }
starts-with = { $field } starts with { $value }
ends-with = { $field } ends with { $value }
is-after = { $field } is after { $value }
is-not-before = { $field } is { $value } or later
is-before = { $field } is before { $value }
is-not-after = { $field } is { $value } or earlier
is-over = { $field } is over { $value }
is-at-least = { $field } is at least { $value }
is-under = { $field } is under { $value }
is-at-most = { $field } is at most { $value }
is-between = { $field } is between { $value }
is-within-days = { $field } is within the last { $days }
is-older-than-days = { $field } is more than { $days } ago
is-within-next-days = { $field } is within the next { $days }
is-filled-in = { $field } is filled in
is-blank = { $field } is blank
lead-mentions = the lead mentions { $value }
lead-does-not-mention = the lead does not mention { $value }
mentions = { $field } mentions { $value }
does-not-mention = { $field } does not mention { $value }
or-later = { $mention }, or later says { $value }
unless-later = { $mention } and does not later say { $value }

## The summary of a score

gains =
    { $points ->
        [one] 1 point is
       *[other] { $points } points are
    } given because { $reason }.
loses =
    { $points ->
        [one] 1 point is
       *[other] { $points } points are
    } taken off because { $reason }.
lead-wrote = the lead wrote { $words } on { $date }
no-rule-applies = No rule gives or takes points, so the rules' score is the base of { $base }.
ai-gave = The AI gave { $ai } and the rules gave { $rules }, which together make { $together }.
degraded = The AI did not answer, so this score is degraded: it comes from the rules alone.
fields-unreadable = The rules could not read { $fields }, so the score may be off.
fields-absent = The rules need { $fields }, which the lead's profile does not have.

## The change of a score

score-rose = The score rose from { $from } to { $to } since { $date }.
score-fell = The score fell from { $from } to { $to } since { $date }.
score-stayed = The score is { $to }, as it was on { $date }.
went-up = It went up by { $points } because { $reason }.
went-down = It went down by { $points } because { $reason }.
faded = this counts for less as time passes: { $reason }
no-longer = it is no longer true that { $condition }
rule-added = the rule { $rule } was added
rule-deleted = the rule { $rule } was deleted
rule-edited = the rule { $rule } was edited
ai-moved = the AI's score went from { $from } to { $to }
ai-returned = the AI answered this time, with { $to }
ai-dropped-out = there is no AI score this time
weights-edited = the weights of the rules and the AI were edited
base-score-edited = the base score was edited

## Why a value is unreadable

unreadable-not-a-number = It is not a number.
unreadable-ambiguous-number = It could be a decimal, or a number in thousands.
unreadable-range = It is a range, and not one number.
unreadable-other-currency = It is not in the currency of the locale.
unreadable-not-a-time = It is not a date or time.
unreadable-ambiguous-date = It could be more than one date.
unreadable-other-date-order = It has its day and month in another order than the locale's.
unreadable-no-such-day = It names a day that does not exist.
unreadable-not-a-boolean = It is not a yes or no.
unreadable-object = It is an object. Add one of its keys to the field's path.
unreadable-spreadsheet-error = It is a spreadsheet's error, and not a value.
unreadable-ambiguous-key = Several keys are spelled almost like it, and their values differ. Name one of them exactly.
unreadable-no-time-to-decay-by = It is blank, so there is no time to decay by.
unreadable-no-matched-message = No message from the lead made the rule match, so there is no time to decay by.
advice-separator = In the condition, separator { $separator } would read it as a list.
advice-placeholder = If it is a placeholder, list it in scoring_config.blank_values.
advice-options = In scoring_config, { $readings }.
advice-reading = { $options } would read it as { $value }
