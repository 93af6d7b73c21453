# A model wrote the Vietnamese.
en:
  rose: The score rose from %{before} to %{final_score}.
  fell: The score fell from %{before} to %{final_score}.
  stayed: The score is still %{final_score}.
  carried: The rules give %{rule_score} and the AI gave %{ai_score} earlier, which together make %{final_score}.
  degraded: The AI did not answer, so this score is degraded. It blends the rules' %{rule_score} with the AI's earlier %{ai_score}.
vi:
  rose: Điểm đã tăng từ %{before} lên %{final_score}.
  fell: Điểm đã giảm từ %{before} xuống %{final_score}.
  stayed: Điểm vẫn là %{final_score}.
  carried: Quy tắc chấm %{rule_score} điểm, lần trước AI chấm %{ai_score} điểm, tính chung là %{final_score} điểm.
  degraded: Lần này AI không trả lời, nên đây là điểm tạm, tính từ %{rule_score} điểm của quy tắc và %{ai_score} điểm AI chấm lần trước.
