# frozen_string_literal: true

# An explanation is of the score that the lead has.
class ExplanationsTest < InboxCase
  def test_a_score_and_its_change_in_vietnamese
    assert_nil new_contact.score_explanation
    contact = scored_contact
    assert_nil contact.score_explanation(against: :previous)['changes']
    ['Chị đăng ký nhé', 'alo'].each { say(contact, _1) && elapse(60) }
    explanation = contact.score_explanation(language: :vi, against: :previous)
    assert_equal [80, [['enrol', 20, 'lead']]], [explanation['final_score'], explanation['changes'].map(&:values)]
    assert_match(/từ 60 lên 80/, explanation['summary'].first)
  end

  def test_a_refreshed_score_is_explained_with_its_ai_score
    use_rules(ai_weight: 0.5)
    contact = scored_contact
    catch_up(after: 15.days)
    explanation = contact.score_explanation(against: :previous)
    assert_equal [65, 50, 80, 70, [['quiet', -10, 'time']]],
                 [*explanation.values_at('final_score', 'rule_score', 'ai_score'),
                  explanation['against']['final_score'], explanation['changes'].map(&:values)]
    assert_equal ['The score fell from 70 to 65.',
                  'The rules give 50 and the AI gave 80 earlier, which together make 65.'],
                 explanation['summary'].grep(/score|AI/)
  end

  def test_a_degraded_score_is_not_said_to_come_from_the_rules_alone
    use_rules(ai_weight: 0.5)
    contact = scored_contact('Học phí khoá AI?')
    NETWORK.ai = :down
    say(contact, 'Chị đăng ký nhé')
    elapse(60)
    %w[en vi].each do |language|
      summary = contact.score_explanation(language: language)['summary']
      assert_equal [summary.last], summary.grep(/did not answer|không trả lời/)
      assert_match(/80.*80/, summary.last)
      assert_includes summary.join, 'khoá AI'
    end
  end

  def test_an_erased_run_has_no_explanation
    contact = scored_contact
    daemon.client.erase_subject(account_id: account.id, subject_ref: contact.id)
    assert_nil contact.score_explanation
  end
end
