# frozen_string_literal: true

# An account goes from its outcomes to rules of its own.
class StudiesTest < InboxCase
  def setup
    super
    @studies = studies = []
    Contact.define_singleton_method(:write_lead_study) { (studies << _1) && super(_1) }
  end

  def teardown
    Contact.singleton_class.remove_method(:write_lead_study)
    Leadscore::Testing.reset!
    super
  end

  # Returns a lead who came `age` ago, and whose fate was decided five days later. Nothing scores it.
  def past_lead(text, converted:, age: 60.days)
    contact = new_contact(created_at: age.ago, (converted ? :enrolled_at : :lost_at) => age.ago + 5.days)
    rows = { text => 0, (converted ? 'Chị chuyển khoản rồi nhé' : 'Để sau nhé') => 5.days }.map do |content, later|
      { conversation_id: contact.conversations.first.id, message_type: 0, content: content, content_attributes: {},
        created_at: age.ago + later, updated_at: Time.current }
    end
    Message.insert_all(rows)
    contact
  end

  def finished_study = wait_until('the study has ended') { elapse(11) && @studies.first }

  def test_from_outcomes_to_adopted_rules_and_a_rescore
    use_rules(RULES.first(1))
    random = Random.new(1)
    leads = Array.new(210) do |number|
      keen = number.even?
      text = "#{['Chào em', 'Alo', 'Em ơi'].sample(random: random)}, #{keen ? 'cho bé học thử' : 'chị xem thôi'}"
      past_lead(text, converted: keen ^ (random.rand < 0.1), age: (30 + number).days)
    end
    account.contacts.study_later(language: :vi)
    study = finished_study
    assert_equal ['completed', 210, 'adopt'], [study['status'], *study['result'].values_at('leads', 'recommendation')]
    refute_includes JSON.generate(account.reload.scoring_config), 'chuyển khoản'
    assert_includes LeadScoring.client.study_report(study['study_id'], language: :vi), 'lang="vi"'
    settle
    assert_operator score(leads[0]), :>, score(leads[1])
  end

  def test_leads_go_as_they_were_at_the_judging_age_and_a_bad_or_erased_one_stays_out
    fake = Leadscore::Testing.fake!
    good, huge, erased = Array.new(3) { past_lead('Học phí?', converted: true, age: 200.days) }
    huge.update_columns(custom_attributes: { notes: 'x' * 110_000 })
    good.conversations.create!(inbox: Inbox.first)
    account.contacts.study_later
    Erasure.erase_subject(account_id: account.id, subject_ref: erased.id)
    JOBS.lose_all
    catch_up
    assert_equal [1, account.id.to_s], finished_study.values_at('skipped', 'account_id')
    assert_equal [[good.id.to_s, 'converted', [['Học phí?']]]], (fake.study_leads.map do |lead|
      [lead['subject_ref'], lead['outcome'], lead['snapshot']['conversations'].map { _1['messages'].pluck('content') }]
    end)
  end

  def test_a_lead_that_the_daemon_refuses_is_skipped_alone
    odd, = Array.new(5) { past_lead('Học phí?', converted: true) }
    override(:lead_scoring_outcome) { id == odd.id ? :won : super() }
    account.contacts.study_later
    assert_equal ['completed', 4, 1], finished_study.values_at('status', 'lead_count', 'skipped')
  end

  def test_two_accounts_are_never_studied_together
    leads = [past_lead('alo', converted: true), (@account = Account.create!) && past_lead('alo', converted: true)]
    Contact.where(id: leads).study_later
    assert_equal %w[failed invalid_value], [finished_study['status'], finished_study['error']['error_code']]
  end
end
