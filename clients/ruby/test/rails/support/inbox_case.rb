# frozen_string_literal: true

require_relative 'application'

APPLICATION = Application.new
APPLICATION.bundle_from_git
GENERATED = APPLICATION.files.then do |before|
  APPLICATION.rails('generate', 'leadscore:install')
  (APPLICATION.files.to_a - before.to_a).map(&:first)
end
APPLICATION.copy('inbox')
Application::GUIDE.each { |path, code| APPLICATION.write(path, code) if path.start_with?('app/') }
APPLICATION.write('config/routes.rb',
                  "Rails.application.routes.draw { match '*any', via: :all, to: proc { [404, {}, []] } }")
APPLICATION.rails('db:create', 'db:migrate')
APPLICATION.boot

require_relative '../../test_helper'
require_relative 'network'
require_relative 'simulation'

NETWORK = Network.new
JOBS = ActiveJob::Base.queue_adapter = Jobs.new
Minitest.after_run do
  NETWORK.stop
  APPLICATION.remove
end

# The guide's inbox in a new Rails application, against the real daemon.
class InboxCase < Minitest::Test
  TEXT = 'activity.lead_text'
  RULES = [
    { id: 'price', field: TEXT, operator: 'mentions', value: 'học phí', points: 20 },
    { id: 'enrol', field: TEXT, operator: 'mentions', value: 'đăng ký', points: 20 },
    { id: 'refusal', field: TEXT, operator: 'mentions', value: 'không quan tâm', points: -30 },
    { id: 'budget', field: 'lead_profile.budget', operator: 'gte', value: 10, points: 10 },
    { id: 'quiet', field: 'activity.last_lead_message_at', operator: 'older_than_days', value: 14, points: -10 }
  ].freeze
  Request = LeadScoring::Request
  Erasure = LeadScoring::Erasure

  attr_reader :account, :endings

  def setup
    [Request, Erasure, LeadScoring::Tracker, LeadScoring::Study].each(&:delete_all)
    Clock.ahead = 0
    JOBS.down = false
    JOBS.lose_all
    NETWORK.reset
    @account = Account.create!
    use_rules
    @endings = []
    @subscriber = ActiveSupport::Notifications.subscribe(/\.lead_scoring\z/) { |event| @endings << event }
    @overrides = Module.new.tap { Contact.prepend(_1) }
  end

  def teardown
    ActiveSupport::Notifications.unsubscribe(@subscriber)
    @overrides.instance_methods.each { @overrides.remove_method(_1) }
  end

  private

  def daemon = NETWORK.daemon

  def use_rules(rules = RULES, ai_weight: 0, base_score: 40)
    account.update!(scoring_config: { version: 1, rule_weight: 1 - ai_weight, ai_weight: ai_weight,
                                      base_score: base_score, rules: rules })
  end

  # Gives every contact this method for the length of the test.
  def override(name, &body) = @overrides.define_method(name, &body)

  def new_contact(**attributes)
    account.contacts.create!(**attributes).tap do |contact|
      contact.conversations.create!(inbox: Inbox.find_or_create_by!(channel_type: 'Channel::FacebookPage'))
    end
  end

  def say(contact, content, **attributes)
    Conversation.where(contact: contact).first.messages.create!(message_type: :incoming, content: content, **attributes)
  end

  def reply(contact, content, **attributes)
    say(contact, content, message_type: :outgoing, sender_type: 'User', **attributes)
  end

  def scored_contact(content = 'Học phí bao nhiêu?', **attributes)
    new_contact(**attributes).tap { say(_1, content) && settle }
  end

  def requests(contact) = Request.where(lead: contact).order(:id)

  def runs(contact) = daemon.client.runs(account_id: account.id, subject_ref: contact.id, include: :result).to_a

  def score(contact) = Contact.unscoped.find(contact.id).score

  def ended = endings.map { _1.name.delete_suffix('.lead_scoring') }

  def last_result = endings.filter_map { _1.payload[:result] }.last

  def last_snapshot = JSON.parse(NETWORK.posts.last.body)['snapshot']

  # Works until nothing is due, and every run has been collected.
  def settle
    wait_until('every run is collected') do
      JOBS.work
      Request.unresolved.where.not(run_id: nil).none? && !JOBS.work_one
    end
  end

  def elapse(time)
    Clock.ahead += time.to_f
    settle
  end

  def catch_up(after: 0)
    Clock.ahead += after.to_f
    LeadScoring::CatchUpJob.perform_now(0)
    settle
  end

  def needs_concurrent_writers
    skip 'SQLite has one writer at a time' if Application::DRIVER == 'sqlite3'
  end

  def in_thread(&block) = Thread.new { ActiveRecord::Base.connection_pool.with_connection(&block) }
end
