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

## Reports on past leads

report-title-suggestion = Quy tắc chấm điểm đề xuất từ { $source }
report-title-backtest = Kiểm tra điểm số trên { $source }
report-trust = Điểm số có đáng tin không?
report-call = Nên gọi ai trước?
report-changes = Cần thay đổi gì?
report-notes = Ghi chú về dữ liệu
report-decay = điểm giảm một nửa sau mỗi { $days } ngày kể từ { $field }
fact-outcome = Cột kết quả
fact-judged = Tính đến
fact-runs = Các lượt chấm
fact-rules = Bộ quy tắc
fact-against = So với
fact-written-to = Quy tắc lưu tại
judged-latest-date = { $day }, ngày mới nhất trong tệp
judged-today = { $day }, hôm nay
judged-at-age = { $hours } giờ sau lượt chấm đầu tiên của mỗi khách

trust-one-outcome = Chưa đánh giá được, vì tất cả khách trong dữ liệu đều có cùng một kết quả.
trust-leak = Chưa nên tin: có quy tắc dùng thông tin chỉ có sau khi đã biết khách chốt hay không.
trust-provisional = Chỉ nên dùng tạm. Các quy tắc này nhiều khả năng có ích, nhưng dữ liệu còn ít.
trust-too-few = Còn quá ít khách nên chưa kết luận được. Điểm số có thể tốt, cũng có thể chỉ do may mắn.
trust-backwards = Không. Điểm số đang ngược: khách điểm thấp lại chốt nhiều hơn khách điểm cao.
trust-chance = Không. Xếp khách theo điểm này không hơn gì chọn ngẫu nhiên.
trust-weak = Chỉ tin được một phần. Điểm số chỉ nhỉnh hơn chọn ngẫu nhiên một chút.
trust-fair = Có, ở mức tham khảo. Điểm số phân loại khách tương đối tốt.
trust-good = Có. Điểm số phân loại khách tốt.
trust-very-good = Có. Điểm số phân loại khách rất tốt.
trust-too-good = Điểm số gần như đúng tuyệt đối, điều rất hiếm gặp. Hãy kiểm tra xem có thông tin nào được nhập sau khi đã có kết quả không.
trust-no-rules-signal = Chưa đề xuất được quy tắc nào: không cột nào giúp phân biệt khách chốt với khách không chốt.
trust-no-rules-columns = Chưa đề xuất được quy tắc nào, vì không còn cột nào dùng được.
trust-no-rules-few = Còn quá ít khách để đề xuất quy tắc. Cần ít nhất { $least } khách đã chốt và { $least } khách không chốt, không tính khách quá mới; hiện có tất cả { $converted } và { $lost }.
trust-pairs = Cứ 100 lần so sánh một khách đã chốt với một khách không chốt thì { $times } lần khách đã chốt có điểm cao hơn. Đoán mò sẽ được 50 lần.
trust-without-leaks = Nếu bỏ các quy tắc đó, cứ 100 lần so sánh thì { $times } lần khách đã chốt có điểm cao hơn khách không chốt. Đoán mò sẽ được 50 lần.
trust-later-leads = Con số này có được bằng cách chỉ học từ khách cũ, rồi thử trên { $leads } khách đến sau.
trust-held-out = Con số này được đo trên một nhóm khách để riêng, không được dùng khi xây dựng quy tắc.
against-without-leaks = Khi so sánh hai bộ, các quy tắc có vẻ biết trước kết quả đã được bỏ ra.
against-better = Bộ quy tắc này tốt hơn bộ kia rõ rệt.
against-worse = Bộ quy tắc này kém hơn bộ kia rõ rệt.
against-alike = Chênh lệch với bộ kia nhỏ, có thể chỉ do ngẫu nhiên.
start-better = Bộ quy tắc mới tốt hơn bộ hiện tại rõ rệt.
start-worse = Trên nhóm khách đó, bộ mới kém hơn bộ hiện tại, nên hãy giữ bộ hiện tại.
start-alike = Chưa thấy bộ mới hơn hẳn bộ hiện tại.

call-from = Gọi trước những khách từ { $score } điểm trở lên.
call-reach = Nhóm này chiếm { $leads } số khách nhưng có tới { $buyers } số khách chốt.
call-rate = Tỷ lệ chốt của nhóm là { $rate }, so với mức chung { $all }.
call-raised-by = Điểm tăng nhiều nhất khi: { $rules }.
call-lowered-by = Điểm giảm nhiều nhất khi: { $rule }.
call-nobody = Chưa nên dựa vào điểm này để chọn khách gọi trước.

change-nothing = Dữ liệu này chưa cho thấy điều gì cần thay đổi.
change-harmful = Nên bỏ hoặc giảm điểm quy tắc { $rule }: không có nó, khách được xếp hạng đúng hơn.
change-use-rules = Hãy đọc lại { $count } quy tắc bên dưới trước khi áp dụng. Mỗi quy tắc chỉ nên dùng thông tin có được ngay khi khách mới liên hệ.
change-moved-rules = Hãy xem các thay đổi bên dưới trước khi áp dụng: { $moved } quy tắc đổi điểm và { $new } quy tắc mới.
change-keep-rules = Hãy giữ nguyên bộ quy tắc hiện tại. Dữ liệu này chưa cho thấy lý do để đổi điểm.
change-collect-more = Hãy ghi thêm thông tin ngay khi khách mới liên hệ, như nguồn khách, khóa học, ngân sách, rồi thử lại khi có nhiều khách hơn.
change-dropped = Quy tắc { $rule } được bỏ vì hầu như không tạo ra khác biệt.
change-idle = Chưa khách nào khớp các quy tắc { $rules }. Hãy kiểm tra xem điều kiện có đúng với dữ liệu thực tế không.
change-untested = Dữ liệu này không kiểm tra được các quy tắc { $rules }. Chúng được giữ nguyên điểm và không tính vào báo cáo; hãy chắc rằng khách mới có những thông tin đó.
change-learn-again = Hãy chạy lại khi số khách đã có kết quả tăng gấp đôi.
change-unused-columns = Đã xét nhưng không tạo ra khác biệt: { $columns }.
change-ai-helps = Nên đặt trọng số AI (ai_weight) là { $best }. Trên { $leads } khách có điểm AI, AI giúp xếp hạng tốt hơn rõ rệt; trọng số từ { $low } đến { $high } đều cho kết quả tương đương.
change-ai-unproven = Trên { $leads } khách có điểm AI, chưa thấy AI giúp ích rõ rệt so với chỉ dùng quy tắc. Hãy cân nhắc với chi phí AI.

warning-all-converted = Tất cả khách đều được tính là đã chốt. Hãy kiểm tra cột kết quả và giá trị nào được tính là chốt.
warning-none-converted = Không khách nào được tính là đã chốt. Hãy kiểm tra cột kết quả và giá trị nào được tính là chốt.
warning-unseen-outcome = Không khách nào có kết quả { $value }. Hãy kiểm tra lại chính tả.
warning-worse-than-chance = Hãy kiểm tra dấu cộng, trừ của điểm và giá trị nào được tính là chốt.
warning-held-at-0 = { $share } số khách bị chặn ở 0 điểm nên không phân biệt được với nhau. Hãy tăng điểm gốc (base_score) hoặc trừ ít điểm hơn.
warning-held-at-100 = { $share } số khách bị chặn ở 100 điểm nên không phân biệt được với nhau. Hãy giảm điểm gốc (base_score) hoặc cộng ít điểm hơn.
warning-ages-from-now = Số ngày đang được tính đến hôm nay. Hãy đặt mốc tính là ngày xuất tệp.
warning-far-from-data = Mốc tính { $day } cách xa dữ liệu mà quy tắc đọc (ngày mới nhất là { $latest }), nên số ngày sẽ khác với khách thực tế. Hãy kiểm tra lại mốc này.
warning-strong-column = Riêng cột { $column } đã cho biết phần lớn ai sẽ chốt. Nếu khách mới chưa có thông tin này, hãy bỏ cột đó ra.
warning-other-set = Ở bộ quy tắc kia: { $warning }
warning-misspelt-column = Quy tắc { $rule } đọc cột { $column } nhưng tệp không có cột này. Có phải là { $nearest }?
warning-missing-column = Quy tắc { $rule } đọc cột { $column } nhưng tệp không có cột này.
warning-reads-activity = Quy tắc { $rule } đọc { $field }, nhưng tệp xuất không có tin nhắn nên khách nào cũng như chưa nhắn gì.
warning-reads-outcome = Hãy bỏ quy tắc { $rule }. Nó đọc chính cột kết quả, mà khách mới thì chưa có kết quả.
warning-reads-date = Quy tắc { $rule } có thể không tốt như trong báo cáo. Tệp xuất ghi { $column } theo hiện tại, không phải lúc khách mới liên hệ.
warning-late-column = Hãy bỏ quy tắc { $rule }, trừ khi khách mới đã có sẵn { $column }. Cột này có vẻ được nhập về sau: { $evidence }.
warning-untested = Quy tắc { $rule } được giữ nguyên điểm và không tính vào báo cáo, vì dữ liệu này không có thông tin đó ở thời điểm khách mới liên hệ.
warning-unreadable = Quy tắc { $rule } không đọc được giá trị của { $leads } khách, ví dụ { $value }, nên không tính điểm cho họ. { $reason }
warning-no-time = Quy tắc { $rule } không có mốc thời gian để giảm điểm cho { $leads } khách, nên không tính điểm cho họ.
warning-never-fires = Quy tắc { $rule } không khớp khách nào. Hãy kiểm tra xem điều kiện có đúng với dữ liệu thực tế không.
warning-always-fires = Quy tắc { $rule } khớp mọi khách nên không giúp phân biệt ai với ai.
warning-likely-leak = Quy tắc { $rule } có vẻ biết trước kết quả: { $rate } khách khớp quy tắc đã chốt, so với { $others } ở nhóm còn lại. Hãy bỏ nó, trừ khi thông tin đó có từ trước khi có kết quả.
warning-wrong-sign = Quy tắc { $rule } cho { $points } điểm, nhưng tỷ lệ chốt của khách khớp quy tắc là { $rate }, so với { $others } ở nhóm còn lại. Hãy đổi dấu hoặc bỏ nó.

leak-late = chỉ { $new } khách mới hoặc đang tư vấn có thông tin này, so với { $decided } khách đã có kết quả
leak-presence = khách có thông tin này chốt { $rate }, khách không có chốt { $others }
leak-values = với một số giá trị, tỷ lệ chốt là { $rate }, so với { $others } ở nhóm còn lại
leak-ranks-alone = chỉ riêng cột này đã phân biệt được gần hết khách chốt
leak-name = tên cột cho thấy như vậy
left-out-leak = có vẻ được nhập về sau, khách mới chưa có: { $evidence }
left-out-ignored = bỏ qua theo yêu cầu
left-out-no-name = trùng tên với cột khác nên quy tắc không đọc được
left-out-empty = khách nào cũng để trống
left-out-constant = khách nào cũng giống nhau
left-out-dates = ngày tháng trong tệp xuất chỉ cho biết khách đã có bao lâu để chốt, không cho biết khách mới có chốt không
left-out-unclear-dates = không đọc được ngày cụ thể. Hãy xuất theo dạng YYYY-MM-DD
left-out-unclear-numbers = không rõ là số thập phân hay hàng nghìn. Hãy chọn locale, hoặc xuất số không có dấu phân cách
left-out-id = mã riêng của từng khách
left-out-name = họ tên
left-out-contact = thông tin liên lạc
left-out-free-text = ghi chú tự do
left-out-staff = nhân viên phụ trách, thường được phân công hoặc thay đổi về sau
left-out-too-varied = mỗi giá trị có quá ít khách
left-out-gender = thông tin nhạy cảm: giới tính
left-out-religion = thông tin nhạy cảm: tôn giáo
left-out-ethnicity = thông tin nhạy cảm: dân tộc
left-out-health = thông tin nhạy cảm: sức khỏe
left-out-sexual-orientation = thông tin nhạy cảm: xu hướng tính dục

note-repeated-rows = { $count } dòng lặp lại khách đã có; mỗi khách chỉ được tính một lần
note-sampled = quy tắc được học từ { $sampled } khách chọn ngẫu nhiên trong { $all } khách; các con số đã quy về toàn bộ
note-options-set = bộ quy tắc dùng { $options } để đọc dữ liệu mới giống như đã đọc tệp này
note-unreadable-numbers = cột { $column } có { $count } giá trị không đọc được thành số, ví dụ { $value }, nên được coi như để trống
note-too-young = { $count } khách không được dùng vì còn quá mới, chưa đủ thời gian để có kết quả
note-without-id = { $count } dòng không được dùng vì thiếu mã khách
note-without-run = { $count } khách không được dùng vì chưa có lượt chấm nào hoàn tất
note-decided-early = { $count } khách không được dùng vì đã có kết quả trước thời điểm đánh giá
note-without-outcome-date = { $count } khách đã chốt nhưng thiếu ngày chốt, nên có thể đã chốt trước thời điểm đánh giá
note-other-runs = { $count } lượt chấm thuộc về khách không có trong tệp

table-rules = Điểm được tính như thế nào
table-cutoffs = Nếu gọi được nhiều hơn hoặc ít hơn
table-bands = Mỗi mức điểm nói lên điều gì
table-left-out = Các cột không được dùng
table-figures = Số liệu
table-ai = Quy tắc và AI
table-outcomes = Cách tính kết quả
column-rule = Quy tắc
column-points = Điểm
column-leads = Số khách
column-rate = Tỷ lệ chốt
column-worth = Đóng góp
column-from-score = Từ điểm
column-leads-called = Khách cần gọi
column-buyers-reached = Gặp được khách chốt
column-score = Điểm
column-outcome = Kết quả
column-rows = Số dòng
column-counted-as = Tính là
rule-leak = Biết trước kết quả
rule-harmful = Gây sai lệch
rule-new = mới
rule-was = trước đây { $points }
rule-in-group = thuộc nhóm quy tắc có mức điểm tối đa
outcome-converted = đã chốt
outcome-lost = không chốt
outcome-open = không tính
outcome-blank = (để trống)
figure-leads = Khách đã có kết quả
figure-buyers = Khách đã chốt
figure-interval = Khoảng tin cậy 95%
figure-between = { $low } đến { $high }
figure-without-leaks = AUC khi bỏ quy tắc biết trước kết quả
figure-other-auc = AUC của bộ kia
figure-start-auc = AUC của bộ hiện tại
figure-difference = Chênh lệch, khoảng tin cậy 95%
figure-rule-score = Chỉ quy tắc
figure-ai-score = Chỉ AI
figure-final-score = Điểm cuối cùng
figure-at-weight = Với trọng số AI { $weight }
legend-base = Mỗi khách bắt đầu với { $base } điểm gốc, rồi cộng hoặc trừ điểm của từng quy tắc mà khách khớp. Tổng điểm nằm trong khoảng 0 đến 100.
legend-rule-rate = Tỷ lệ chốt tính trên những khách khớp quy tắc; mức chung là { $all }.
legend-worth = Đóng góp là số lần xếp đúng tăng thêm nhờ quy tắc, trong 100 lần so sánh khách chốt với khách không chốt. Số âm nghĩa là quy tắc làm kết quả kém đi.
legend-cutoffs = Mỗi dòng là phương án gọi tất cả khách từ mức điểm đó trở lên.
legend-bands = Điểm dùng để xếp thứ tự, không phải phần trăm. Dòng có ít khách có thể sai lệch nhiều.
legend-expected = Các tỷ lệ là mức dự kiến cho khách mới.
legend-keep = Muốn vẫn dùng một cột, hãy chỉ định bằng { $option }.
legend-more-rows = Còn { $count } dòng nữa trong bản JSON.
legend-auc = AUC là xác suất một khách đã chốt có điểm cao hơn một khách không chốt: 0,5 là đoán mò, 1 là đúng tuyệt đối.
legend-interval = Giá trị thật rất có thể nằm trong khoảng tin cậy; càng nhiều khách, khoảng này càng hẹp.
legend-ai = Tất cả đều tính trên cùng { $leads } khách có điểm AI.
chart-title = Gọi từ điểm cao xuống thì gặp được bao nhiêu khách chốt
chart-across = Khách đã gọi, từ điểm cao xuống
chart-legend = Chấm lớn là mức { $score } điểm. Đường nét đứt là gọi ngẫu nhiên.
chart-point = Từ { $score } điểm: { $leads } số khách, { $buyers } số khách chốt

## Scores on the command line

scored-lead = Khách { $lead }
scored-leads = Đã chấm điểm { $count } khách, lưu trong { $file }
scored-by-rules = { $score } điểm (chỉ theo quy tắc)
scored-hybrid = { $score } điểm (quy tắc { $rules }, AI { $ai } với độ tin cậy { $confidence })
scored-degraded = { $score } điểm (điểm tạm, chỉ theo quy tắc: { $code })
scored-base = điểm khởi đầu
scored-group-held = nhóm { $group } bị giới hạn ở { $points } điểm
scored-not-matched = Không khớp
scored-unreadable = Không đọc được
scored-rule-unreadable = { $rule } (không đọc được)
scored-reasoning = Nhận xét: { $text }
scored-evidence = Dẫn chứng ({ $place }): "{ $quote }"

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
faded = điểm của việc này giảm dần theo thời gian: { $reason }
taken-back = { $wrote }, tức là rút lại điều đã nói trước đó
change-is-limited = Các số trên cộng lại không bằng mức thay đổi, vì mỗi nhóm quy tắc có mức điểm tối đa và tổng điểm chỉ từ 0 đến 100.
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

## Studies

study-title = Đánh giá cách chấm điểm qua kết quả của khách cũ
study-counts = { $leads }, trong đó { $buyers } khách đã chốt
study-of-suggested = Đây là kết quả của bộ quy tắc đề xuất bên dưới, sau khi áp dụng.
study-of-current = Đây là kết quả của bộ quy tắc hiện tại.
study-no-signal = Chưa có điểm số nào đáng tin. Tin nhắn và hồ sơ của những khách này chưa giúp phân biệt khách chốt với khách không chốt.
study-no-rules-yet = Chưa có điểm số nào đáng tin, và còn quá ít khách để rút ra quy tắc.
study-adopt = Nên áp dụng bộ quy tắc đề xuất. Cứ 100 lần so sánh, bộ mới xếp đúng { $new } lần, còn bộ hiện tại { $old } lần. Điểm chỉ thay đổi sau khi anh/chị áp dụng.
study-adopt-first = Nên áp dụng bộ quy tắc đề xuất. Điểm chỉ thay đổi sau khi anh/chị áp dụng.
study-keep = Hãy giữ bộ quy tắc hiện tại. Chưa tìm được bộ nào tốt hơn rõ rệt từ những khách này.
study-too-few = Chưa nên thay đổi gì. Hãy phân tích lại khi có ít nhất { $leads } khách đã có kết quả, trong đó có { $each } khách chốt và { $each } khách không chốt.
study-tokens = AI đã dùng { $tokens } token cho những khách này.
study-table-ways = So sánh các cách xếp hạng khách
study-column-way = Xếp theo
study-column-times = Số lần đúng trên 100
study-column-range = Dao động
study-suggested = Bộ quy tắc đề xuất
study-current = Bộ quy tắc hiện tại
study-message-count = Chỉ đếm số tin nhắn
study-legend-ways = Mỗi con số cho biết cứ 100 lần so sánh thì bao nhiêu lần khách đã chốt được xếp trên khách không chốt. Đoán mò sẽ được 50 lần.
study-legend-range = Tỷ lệ thực tế nhiều khả năng nằm trong khoảng dao động.
judged-after-first-message = { $hours } giờ sau tin nhắn đầu tiên của mỗi khách
warning-unreadable-values = Quy tắc { $rule } không đọc được giá trị của { $leads } khách, nên không tính điểm cho những khách đó.
note-excluded = số khách không được tính vì { $reason }: { $count }
note-open-as-lost = số khách chưa có kết quả nhưng được tính là không chốt, vì 9 trên 10 khách chốt đều chốt sớm hơn: { $count }
excluded-no-snapshot = không có dữ liệu gửi kèm và chưa từng được chấm điểm
excluded-beginning-missing = thiếu những tin nhắn đầu tiên
excluded-decided-early = đã có kết quả trước thời điểm đánh giá
excluded-too-young = còn quá mới để đánh giá
excluded-still-open = vẫn đang tư vấn và còn có thể chốt
