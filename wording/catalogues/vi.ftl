### Vietnamese, written by a language model. A lead is "khách", as a centre's staff say it.

## Numbers, dates and lists

thousands-mark = { "." }
decimal-mark = ,
percent = { $number }%
date = { $dd }/{ $mm }/{ $year }
days = { $number } ngày
list-and = { $first } và { $last }
list-or = { $first } hoặc { $last }
list-more = { $count } mục khác
yes = có
no = không

## Fields

field-conversation-count = số cuộc trò chuyện
field-message-count = số tin nhắn
field-lead-message-count = số tin khách nhắn
field-agent-message-count = số tin nhân viên trả lời
field-first-lead-message = tin nhắn đầu tiên của khách
field-last-lead-message = tin nhắn gần nhất của khách
field-channels = kênh liên hệ
field-lead-text = nội dung khách nhắn
field-matched-message = tin nhắn khớp quy tắc

## Conditions

is = { $field } là { $value }
is-not = { $field } không phải là { $value }
contains = { $field } có chứa { $value }
does-not-contain = { $field } không chứa { $value }
starts-with = { $field } bắt đầu bằng { $value }
ends-with = { $field } kết thúc bằng { $value }
is-after = { $field } sau { $value }
is-not-before = { $field } từ { $value } trở đi
is-before = { $field } trước { $value }
is-not-after = { $field } từ { $value } trở về trước
is-over = { $field } trên { $value }
is-at-least = { $field } từ { $value } trở lên
is-under = { $field } dưới { $value }
is-at-most = { $field } từ { $value } trở xuống
is-between = { $field } nằm giữa { $value }
is-within-days = { $field } trong vòng { $days } qua
is-older-than-days = { $field } cách đây hơn { $days }
is-within-next-days = { $field } trong vòng { $days } tới
is-filled-in = đã có { $field }
is-blank = chưa có { $field }
lead-mentions = khách nhắc đến { $value }
lead-does-not-mention = khách không nhắc đến { $value }
mentions = { $field } có nhắc đến { $value }
does-not-mention = { $field } không nhắc đến { $value }
