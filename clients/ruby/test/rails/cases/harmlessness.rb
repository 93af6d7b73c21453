# frozen_string_literal: true

# Scoring never harms the inbox, and one lead's trouble is its own.
class HarmlessnessTest < InboxCase
  def test_a_message_costs_one_insert_and_no_lock
    contact = scored_contact
    statements = []
    ActiveSupport::Notifications.subscribed(proc { |*, sql| statements << sql[:sql] }, 'sql.active_record') do
      Contact.transaction { contact.score_later }
    end
    assert_equal ['INSERT INTO'], (statements.grep_v(/\A(begin|commit)/i).map { _1[/\w+ \w+/] })
  end

  def test_messages_arrive_and_jobs_run_during_a_merge
    needs_concurrent_writers
    base = scored_contact
    mergee = scored_contact('Chị đăng ký nhé')
    Clock.ahead += 60
    worker = nil
    mergee.merge_into(base) do
      base.update!(email: 'a@example.com')
      assert in_thread { say(base, 'alo') }.join(20), 'the message waits for the merge'
      worker = in_thread { settle }
      wait_until('the job has sent the lead') { NETWORK.posts.size == 3 }
      base.score_later
    end
    worker.join
    elapse(31)
    assert_equal [80, 3, []], [score(base), Message.where(conversation: base.conversations.reload).count, runs(mergee)]
    refute_includes ended, 'failed'
  end

  def test_a_busy_inbox_meets_no_deadlock_and_ends_with_true_scores
    needs_concurrent_writers
    LeadScoring.settings.quiet_period = 0
    contacts = Array.new(3) { new_contact }
    writers = Array.new(3) { |seed| in_thread { write_at_random(contacts, Random.new(seed)) } }
    workers = Array.new(3) { in_thread { JOBS.work_one || sleep(0.01) while writers.any?(&:alive?) } }
    (writers + workers).each(&:join)
    contacts.each { say(_1, 'Học phí?') }
    3.times { catch_up(after: 6.minutes) }
    assert_equal [[60] * 3, [], [], []],
                 [contacts.map { score(_1) }, *[Request.unresolved, Request.failed, Erasure.all].map(&:to_a)]
    assert_empty contacts.flat_map { runs(_1) }.pluck('run_id') - Request.pluck(:run_id)
  ensure
    LeadScoring.settings.quiet_period = 30
  end

  # Each transaction locks its contact after it has asked for a score or an erasure, and then asks again.
  def write_at_random(contacts, random)
    25.times do
      Contact.transaction do
        contact = Contact.find(contacts.sample(random: random).id)
        Erasure.erase_subject(account_id: account.id, subject_ref: contact.id) if random.rand < 0.1
        say(contact, 'alo')
        contact.update!(custom_attributes: { note: random.rand })
        raise ActiveRecord::Rollback if random.rand < 0.1
      end
    end
  end

  def test_a_profile_that_is_too_large_fails_alone_and_loses_no_message
    huge = scored_contact(custom_attributes: { notes: 'x' * 110_000 })
    assert_equal [1, 60], [huge.conversations.first.messages.count, score(scored_contact)]
    assert_equal [['invalid_value', nil]], Request.failed.where(account_id: account.id).pluck(:error_code, :body)
    assert_match(/too large/, endings.first.payload[:error].message)
    huge.update_columns(custom_attributes: {})
    catch_up(after: 61)
    assert_equal 60, score(huge)
  end

  def test_a_plain_logger_works_and_is_shown_no_chat
    logger = ActiveRecord::Base.logger
    contact = new_contact
    say(contact, 'Học phí? Secret')
    ActiveRecord::Base.logger = Logger.new(log = StringIO.new)
    contact.score_later
    settle
    assert_equal [60, true, false], [score(contact), *%w[lead_scoring_requests Secret].map { log.string.include?(_1) }]
  ensure
    ActiveRecord::Base.logger = logger
  end

  def test_a_queue_that_is_down_loses_neither_the_message_nor_the_score
    JOBS.down = true
    contact = scored_contact
    JOBS.down = false
    catch_up
    assert_equal 60, score(contact)
  end

  def test_a_rolled_back_transaction_sends_and_erases_nothing
    contact = scored_contact
    Contact.transaction do
      say(contact, 'Chị đăng ký nhé')
      Erasure.erase_subject(account_id: account.id, subject_ref: contact.id)
      Contact.find(contact.id).destroy!
      raise ActiveRecord::Rollback
    end
    catch_up(after: 600)
    assert_equal [%w[written], 1], [requests(contact).pluck(:state), runs(contact).size]
  end

  def test_a_rescore_goes_past_invalid_leads
    contacts = Array.new(5) { scored_contact }
    contacts[0].update_columns(custom_attributes: { notes: 'x' * 110_000 })
    contacts[1].update_columns(email: 'no address')
    contacts[2].conversations.update_all(inbox_id: nil)
    use_rules(base_score: 10)
    account.contacts.rescore_later
    assert_equal 4, Request.unresolved.where(account_id: account.id).count
    settle
    assert_equal [60, 60, 60, 30, 30], (contacts.map { score(_1) })
    assert_equal %w[invalid_value record_invalid application_error], Request.failed.order(:id).pluck(:error_code)
    assert_equal [[], [nil]], [Request.unresolved.to_a, Request.pluck(:body).uniq]
  end

  def test_a_write_that_fails_is_tried_again_without_paying_the_ai_again
    use_rules(ai_weight: 0.5)
    override(:write_lead_score) { update(score: _1['final_score']) }
    contact = new_contact.tap { _1.update_columns(email: 'no address') }
    say(contact, 'Học phí?')
    settle
    contact.update_columns(email: nil)
    catch_up(after: 61)
    assert_equal [%w[failed written], 70, 2], [ended, score(contact), NETWORK.prompts.size]
  end

  def test_rules_that_the_daemon_refuses
    use_rules([{ id: 1 }])
    assert_equal [%w[failed validation_failed]], requests(scored_contact).pluck(:state, :error_code)
  end

  def test_a_rescore_keeps_its_scope_to_itself
    contact = new_contact
    counts = []
    override(:lead_scoring_input) { (counts << Contact.count) && super() }
    new_contact
    Contact.where(id: contact).rescore_later
    settle
    assert_equal [Contact.count], counts.uniq
  end

  def with_tenant_scope(model, scope)
    scopes = model.default_scopes
    model.class_exec { default_scope(scope) }
    yield
  ensure
    model.default_scopes = scopes
  end

  def test_a_lead_with_a_tenants_default_scope
    contact = new_contact
    with_tenant_scope(Contact, -> { where(account: Current.account) }) do
      Current.set(account: account) { say(contact, 'Học phí?') }
      settle
      catch_up(after: 15.days)
    end
    assert_equal [50, %w[written written], 2], [score(contact), ended, runs(contact).size]
  end

  def test_chats_with_a_tenants_default_scope
    contact = new_contact
    say(contact, 'Học phí?')
    override(:around_lead_scoring) { |&block| Current.set(account: account, &block) }
    with_tenant_scope(Message, -> { Current.account ? all : none }) { settle }
    assert_equal 60, score(contact)
  end

  def test_ids_are_compared_exactly
    override(:lead_scoring_input) { super().merge(subject_ref: custom_attributes['ref']) }
    refs = ['ab', 'AB', 'ab ', 'áb']
    contacts = refs.map { new_contact(custom_attributes: { ref: _1 }) }.each { say(_1, 'Học phí?') }
    settle
    Erasure.erase_subject(account_id: account.id, subject_ref: 'ab')
    settle
    assert_equal [[60] * 4, [0, 1, 1, 1]], contacts.map { [score(_1), requests(_1).count] }.transpose
    assert_equal refs.drop(1).sort, daemon.client.runs(account_id: account.id).to_a.pluck('subject_ref').sort
  end

  def test_inet_and_range_columns
    skip 'only PostgreSQL has them' unless Application::DRIVER == 'pg'
    use_rules([{ id: 1, field: 'lead_profile.ages', operator: 'eq', value: 10, points: 5 }])
    override(:lead_scoring_input) do
      super().merge(lead_profile: Contact.select("'10.0.0.1'::inet AS ip, int4range(6, 10, '[]') AS ages").take)
    end
    assert_equal [45, '10.0.0.1', [6, 10]],
                 [score(scored_contact), *last_snapshot['lead_profile'].values_at('ip', 'ages')]
  end
end
