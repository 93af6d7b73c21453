# frozen_string_literal: true

# The model of an application that follows the guide of leadscore 0.1. Each write of a score is also logged in a table.
class Lead < ApplicationRecord
  include LeadScoring::Scorable

  has_many :score_writes, dependent: :delete_all
  after_save :score_later, if: :saved_change_to_budget?

  def lead_scoring_input
    rules = (1..9).map { { id: _1, field: 'lead_profile.budget', operator: :gte, value: _1 * 1_000_000, points: 10 } }
    message = { id: 1, sender: :lead, sent_at: created_at, content: 'Học phí bao nhiêu?'.unicode_normalize(:nfd) }
    rules << { id: :asked, field: 'activity.lead_text', operator: :contains, value: 'học phí', points: 1 }
    { account_id: account_id, subject_ref: id, lead_profile: self, conversations: [{ id: 1, messages: [message] }],
      scoring_config: { version: 1, timezone: Time.zone, rule_weight: 1 - ai_weight, ai_weight: ai_weight,
                        rules: rules } }
  end

  def write_lead_score(result)
    update!(score: result['final_score'])
    score_writes.create!(score: score)
  end
end
