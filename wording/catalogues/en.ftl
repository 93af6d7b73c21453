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

## Reports on past leads

report-title-suggestion = Rules suggested from { $source }
report-title-backtest = How well the scores did on { $source }
report-trust = Can you trust the scores?
report-call = Whom to call
report-changes = What to change
report-notes = How the data was read
report-decay = the points halve every { $days } days after { $field }
fact-outcome = Outcome
fact-judged = As of
fact-runs = Runs
fact-rules = Rules
fact-against = Compared with
fact-written-to = Rules written to
judged-latest-date = { $day }, the latest date in the file
judged-today = { $day }, today
judged-at-age = { $hours } h after each lead's first run

trust-one-outcome = These leads all ended alike, so they cannot show what the scores are worth.
trust-leak = Do not trust these figures yet: a rule seems to read something that is known only after the outcome.
trust-provisional = The rules are provisional. They probably help, but rest on few leads.
trust-too-few = There are too few leads to tell. The scores may be good, or it may be luck.
trust-backwards = No. The scores rank leads worse than chance: low scores convert better than high ones.
trust-chance = No. The scores rank these leads no better than chance.
trust-weak = Only a little. The scores rank leads slightly better than chance.
trust-fair = Yes, as a guide. The scores rank leads moderately well.
trust-good = Yes. The scores rank leads well.
trust-very-good = Yes. The scores rank leads very well.
trust-too-good = The scores rank leads almost perfectly, which is rare: check that no field is filled in after the outcome.
trust-no-rules-signal = No signal was found, so no rules are suggested: no column tells buyers from the others better than chance.
trust-no-rules-columns = No signal was found, so no rules are suggested: every column was left out.
trust-no-rules-few = There are too few leads to suggest rules. It takes { $least } buyers and { $least } lost leads that are old enough to judge, and there are { $converted } and { $lost } in all.
trust-pairs = Take one lead who bought and one who did not: the buyer has the higher score { $times } times in 100. Guessing gives 50.
trust-without-leaks = Without such rules, a buyer outscores a lead who did not buy { $times } times in 100. Guessing gives 50.
trust-later-leads = This was measured by learning from the earlier leads only, and testing on the { $leads } later ones.
trust-held-out = This was measured on leads that were held out of the learning.
against-without-leaks = The two sets are compared without the rules that seem to know the outcome.
against-better = These rules are better than the other set, beyond chance.
against-worse = These rules are worse than the other set, beyond chance.
against-alike = The difference from the other set is within chance.
start-better = The new rules are better than those you started from, beyond chance.
start-worse = On those leads the new rules did worse than those you started from, so keep yours.
start-alike = The gain over the rules you started from is within chance so far.

call-from = Call leads with a score of { $score } or more first.
call-reach = They are the top { $leads } of the leads, and hold { $buyers } of the buyers.
call-rate = Of them { $rate } buy, against { $all } of all leads.
call-raised-by = What raises a score most: { $rules }.
call-lowered-by = What lowers it most: { $rule }.
call-nobody = Do not choose whom to call by these scores yet.

change-nothing = These leads show nothing that needs changing.
change-harmful = Remove rule { $rule }, or give it fewer points: these leads are ranked better without it.
change-use-rules = Read the { $count ->
        [one] rule
       *[other] { $count } rules
    } below before you score by them. Each should use only what you know of a lead on its first day.
change-moved-rules = Read the changes below before you score by them. Rules whose points moved: { $moved }. New rules: { $new }.
change-keep-rules = Keep your rules as they are. These leads give no reason to move their points.
change-collect-more = Record more about each lead when it first comes, such as its source, course and budget, and try again with more leads.
change-dropped = Rule { $rule } is dropped, because it makes little or no difference.
change-idle = No lead matches the rules { $rules }. Compare their values with what the leads have.
change-untested = These leads cannot test { $rules }. They keep their points and are not in these figures, so check that a new lead has what they read.
change-learn-again = Learn the rules again when twice as many leads have an outcome.
change-unused-columns = Looked at, and made no difference: { $columns }.
change-ai-helps = Set ai_weight to { $best }. On the { $leads } leads with an AI score, the AI adds to the rules beyond chance, and any weight from { $low } to { $high } does about as well.
change-ai-unproven = On the { $leads } leads with an AI score, the AI does not add to the rules beyond chance. Weigh that against its cost.

warning-all-converted = Every lead converted, so there is nothing to tell apart. Check the outcome column, and which values count as converted.
warning-none-converted = No lead converted, so there is nothing to tell apart. Check the outcome column, and which values count as converted.
warning-unseen-outcome = No lead has the outcome { $value }. Check its spelling.
warning-worse-than-chance = Check the signs of the points, and which outcome counts as converted.
warning-held-at-0 = { $share } of the leads are held at 0, so the points below it do not count. Raise base_score, or use smaller negative points.
warning-held-at-100 = { $share } of the leads are held at 100, so the points above it do not count. Lower base_score or the points.
warning-ages-from-now = Ages are measured from now. Set the as-of date to the day of the export.
warning-far-from-data = The as-of date, { $day }, is far from the dates that the rules read, of which the latest is { $latest }. Ages differ from those of live leads, so check it.
warning-strong-column = Column { $column } alone tells much of who buys. If a new lead does not have this value yet, leave the column out.
warning-other-set = In the other set: { $warning }
warning-misspelt-column = Rule { $rule } reads { $column }, but there is no such column. Did you mean { $nearest }?
warning-missing-column = Rule { $rule } reads { $column }, but there is no such column.
warning-reads-activity = Rule { $rule } reads { $field }, but an export has no conversations, so every lead looks silent.
warning-reads-outcome = Remove rule { $rule }. It reads the outcome column, which a new lead does not have yet.
warning-reads-date = Rule { $rule } may look better here than it is. An export has { $column } as it is today, and not as it was when the lead was new.
warning-late-column = Remove rule { $rule }, unless a new lead already has { $column }. That column seems to be filled in later: { $evidence }.
warning-untested = Rule { $rule } keeps its points and is not in these figures, because these leads do not show its field as a new lead has it.
warning-unreadable = Rule { $rule } cannot read the value of { $leads ->
        [one] 1 lead
       *[other] { $leads } leads
    }, such as { $value }, and awards nothing there. { $reason }
warning-no-time = Rule { $rule } has no time to decay from for { $leads ->
        [one] 1 lead
       *[other] { $leads } leads
    }, and awards nothing there.
warning-never-fires = Rule { $rule } matches no lead. Compare its value with what the leads have.
warning-always-fires = Rule { $rule } matches every lead, so it tells no lead from another.
warning-likely-leak = Rule { $rule } may know the outcome: { $rate } of its leads buy, against { $others } of the others. Remove it, unless its field is filled in before a lead is won or lost.
warning-wrong-sign = Rule { $rule } gives { $points } points, but { $rate } of its leads buy, against { $others } of the others. Turn its sign round, or remove it.

leak-late = { $new } of the open or newest leads have it, against { $decided } of the decided ones
leak-presence = { $rate } of the leads buy where it has a value, against { $others } of the others
leak-values = { $rate } of the leads with some of its values buy, against { $others } of the others
leak-ranks-alone = it alone tells nearly all buyers from the others
leak-name = its name says so
left-out-leak = a likely leak, filled in after a lead is new: { $evidence }
left-out-ignored = ignored, as you asked
left-out-no-name = it has no name of its own for a rule to read it by
left-out-empty = it is blank for every lead
left-out-constant = it is the same for every lead
left-out-dates = dates, which in an export tell how long a lead has had to buy, and not whether a new one will
left-out-unclear-dates = its dates cannot be read as days. Export them as YYYY-MM-DD
left-out-unclear-numbers = its numbers could be decimals or thousands. Set a locale, or export them without separators
left-out-id = an id, unique to each lead
left-out-name = a person's name
left-out-contact = contact details
left-out-free-text = free text
left-out-staff = the member of staff, who is often assigned or changed later
left-out-too-varied = too few leads share a value to learn from it
left-out-gender = a sensitive attribute: gender
left-out-religion = a sensitive attribute: religion
left-out-ethnicity = a sensitive attribute: ethnicity
left-out-health = a sensitive attribute: health
left-out-sexual-orientation = a sensitive attribute: sexual orientation

note-repeated-rows = rows that repeat a lead, which counts once: { $count }
note-sampled = the rules are learned from a random { $sampled } of the { $all } leads, and the figures are scaled back to all
note-options-set = the rules have { $options }, to read a live value as this file's were read
note-unreadable-numbers = in column { $column }, values such as { $value } cannot be read as a number and count as blank. Leads affected: { $count }
note-too-young = leads left out for being too young to have been decided: { $count }
note-without-id = rows left out for having no id: { $count }
note-without-run = leads left out for having no completed run: { $count }
note-decided-early = leads left out for being decided before the age at which leads are judged: { $count }
note-without-outcome-date = buyers without an outcome date, who may have bought before they were judged: { $count }
note-other-runs = completed runs of leads that are not in the sheet: { $count }

table-rules = Where the points come from
table-cutoffs = If you can call more leads, or fewer
table-bands = What each score means
table-left-out = Columns left out
table-figures = The figures
table-ai = Rules and AI
table-outcomes = How outcomes were counted
column-rule = Rule
column-points = Points
column-leads = Leads
column-rate = Bought
column-worth = Worth
column-from-score = From score
column-leads-called = Leads called
column-buyers-reached = Buyers reached
column-score = Score
column-outcome = Outcome
column-rows = Rows
column-counted-as = Counted as
rule-leak = Leak
rule-harmful = Harmful
rule-new = new
rule-was = was { $points }
rule-in-group = limited with its group
outcome-converted = bought
outcome-lost = lost
outcome-open = left out
outcome-blank = (blank)
figure-leads = Leads with an outcome
figure-buyers = Buyers
figure-interval = 95% interval
figure-between = { $low } to { $high }
figure-without-leaks = AUC without the leaks
figure-other-auc = AUC of the other set
figure-start-auc = AUC of the starting rules
figure-difference = Gain over it, 95% interval
figure-rule-score = Rules alone
figure-ai-score = AI alone
figure-final-score = Final score
figure-at-weight = At ai_weight { $weight }
legend-base = A lead's score is the base of { $base }, plus the points of each rule that it matches, kept within 0 to 100.
legend-rule-rate = Bought is the share of a rule's leads that bought. Of all leads, { $all } did.
legend-worth = Worth is how many more times in 100 a buyer outscores another lead with the rule than without it. Below 0, it does harm.
legend-cutoffs = Each line calls every lead with that score or more.
legend-bands = A score is a rank, and not a percentage. A line with few leads can be far off.
legend-expected = The rates are those to expect of new leads.
legend-keep = To learn from one anyway, name it with { $option }.
legend-more-rows = The JSON lists { $count } more.
legend-auc = AUC is the chance that a buyer outscores a lead who did not buy: 0.5 is a coin toss, and 1 is perfect.
legend-interval = The true figure very likely lies in the interval, which narrows with more leads.
legend-ai = All are of the same { $leads } leads, those with an AI score.
chart-title = Buyers reached by calling from the top
chart-across = Leads called, highest scores first
chart-legend = The large dot is a score of { $score }. The dashed line is calling leads at random.
chart-point = From { $score }: { $leads } of the leads, { $buyers } of the buyers

## Scores on the command line

scored-lead = Lead { $lead }
scored-leads = Leads scored: { $count }, in { $file }
scored-by-rules = Score { $score } (rules only)
scored-hybrid = Score { $score } (hybrid: rules { $rules }, AI { $ai } with { $confidence } confidence)
scored-degraded = Score { $score } (degraded to rules only: { $code })
scored-base = base score
scored-group-held = group { $group } is held at { $points }
scored-not-matched = Not matched
scored-unreadable = Unreadable
scored-rule-unreadable = { $rule } (unreadable)
scored-reasoning = Reasoning: { $text }
scored-evidence = Evidence ({ $place }): "{ $quote }"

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
taken-back = { $wrote }, which takes back an earlier message
change-is-limited = The points do not add up to the change, since groups of rules have caps and a score stays within 0 to 100.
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

## Studies

study-title = What your past leads say about your scores
study-counts = { $leads }, of whom { $buyers } bought
study-of-suggested = That holds for the suggested rules below, once you adopt them.
study-of-current = That holds for your present rules.
study-no-signal = There are no scores to trust yet. Nothing in these chats or profiles tells buyers from the others better than chance.
study-no-rules-yet = There are no scores to trust yet, and too few leads to learn rules from.
study-adopt = Adopt the suggested rules. With them a buyer outscores another lead { $new } times in 100, against { $old } with your present rules. Nothing changes until you do.
study-adopt-first = Adopt the suggested rules. Nothing changes until you do.
study-keep = Keep your present rules. No rules that were learned from these leads do clearly better.
study-too-few = Change nothing yet. Study again when at least { $leads } leads have an outcome, with { $each } who bought and { $each } who did not.
study-tokens = The AI has used { $tokens } tokens on these leads.
study-table-ways = Ways to rank leads, compared
study-column-way = Ranked by
study-column-times = Right in 100
study-column-range = Likely range
study-suggested = The suggested rules
study-current = Your present rules
study-message-count = The number of messages alone
study-legend-ways = Each figure is how many times in 100 a buyer is ranked above a lead who did not buy. Guessing gives 50.
study-legend-range = The true rate very likely lies in the range.
judged-after-first-message = { $hours } h after each lead's first message
warning-unreadable-values = Rule { $rule } cannot read the value of some leads ({ $leads }), and awards nothing there.
note-excluded = leads left out because { $reason }: { $count }
note-open-as-lost = open leads counted as lost, being older than nine in ten buyers took to buy: { $count }
excluded-no-snapshot = they have neither a snapshot nor a stored run
excluded-beginning-missing = their first messages are missing
excluded-decided-early = they were won or lost before the age at which leads are judged
excluded-too-young = they are too new to be judged
excluded-still-open = they are still open, and may yet buy
