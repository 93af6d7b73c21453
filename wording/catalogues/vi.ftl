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
or-later = { $mention }, hoặc sau đó nói { $value }
unless-later = { $mention } và sau đó không nói { $value }

## The summary of a score

gains = Được cộng { $points } điểm vì { $reason }.
loses = Bị trừ { $points } điểm vì { $reason }.
lead-wrote = khách nhắn { $words } ngày { $date }
no-rule-applies = Chưa có quy tắc nào cộng hay trừ điểm, nên điểm theo quy tắc vẫn là điểm khởi đầu { $base }.
ai-gave = AI chấm { $ai } điểm, quy tắc chấm { $rules } điểm, tính chung là { $together } điểm.
degraded = Lần này AI không trả lời, nên đây là điểm tạm, chỉ tính theo quy tắc.
fields-unreadable = Không đọc được { $fields }, nên điểm có thể chưa đúng.
fields-absent = Hồ sơ của khách không có { $fields }, trong khi quy tắc cần thông tin này.

## The change of a score

score-rose = Điểm đã tăng từ { $from } lên { $to } so với ngày { $date }.
score-fell = Điểm đã giảm từ { $from } xuống { $to } so với ngày { $date }.
score-stayed = Điểm vẫn là { $to }, như ngày { $date }.
went-up = Tăng { $points } điểm vì { $reason }.
went-down = Giảm { $points } điểm vì { $reason }.
faded = điều này nhạt dần theo thời gian: { $reason }
no-longer = điều này không còn đúng nữa: { $condition }
rule-added = mới thêm quy tắc { $rule }
rule-deleted = đã bỏ quy tắc { $rule }
rule-edited = đã sửa quy tắc { $rule }
ai-moved = điểm AI đổi từ { $from } thành { $to }
ai-returned = lần này AI đã trả lời và chấm { $to } điểm
ai-dropped-out = lần này không có điểm AI
weights-edited = đã đổi tỷ trọng giữa quy tắc và AI
base-score-edited = đã đổi điểm khởi đầu

## Why a value is unreadable

unreadable-not-a-number = Giá trị này không phải là số.
unreadable-ambiguous-number = Không rõ đây là số thập phân hay số hàng nghìn.
unreadable-range = Đây là một khoảng, không phải một con số.
unreadable-other-currency = Số tiền này không dùng đơn vị tiền đã cài đặt.
unreadable-not-a-time = Giá trị này không phải là ngày giờ.
unreadable-ambiguous-date = Có thể hiểu thành nhiều ngày khác nhau.
unreadable-other-date-order = Thứ tự ngày và tháng khác với cài đặt.
unreadable-no-such-day = Không có ngày này trong lịch.
unreadable-not-a-boolean = Không rõ đây là “có” hay “không”.
unreadable-object = Trường này gồm nhiều mục con. Hãy thêm tên một mục con vào tên trường.
unreadable-spreadsheet-error = Đây là mã lỗi của bảng tính, không phải dữ liệu.
unreadable-ambiguous-key = Có nhiều trường tên gần giống nhau nhưng khác giá trị. Hãy ghi đúng tên một trường.
unreadable-no-time-to-decay-by = Ô này trống, nên không có mốc thời gian để giảm dần điểm.
unreadable-no-matched-message = Quy tắc khớp không nhờ tin nhắn nào của khách, nên không có mốc thời gian để giảm dần điểm.
advice-separator = Đặt separator { $separator } trong điều kiện để đọc thành danh sách.
advice-placeholder = Nếu đây chỉ là chữ điền tạm, hãy thêm vào scoring_config.blank_values.
advice-options = Trong scoring_config, { $readings }.
advice-reading = đặt { $options } thì sẽ đọc là { $value }
