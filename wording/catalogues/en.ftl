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
