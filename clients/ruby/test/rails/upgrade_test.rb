# frozen_string_literal: true

require_relative 'support/application'

# The folder `released` holds what the generator of leadscore 0.1 wrote, and a model from its guide.
APPLICATION = Application.new
APPLICATION.bundle_built_gem
APPLICATION.copy('released')
APPLICATION.write('config/routes.rb', <<~RUBY)
  Rails.application.routes.draw do
    post '/api/v1/internal/lead-scoring/notifications', to: ->(env) { LeadScoring.receiver.call(env) }
  end
RUBY
APPLICATION.rails('db:create', 'db:migrate')
APPLICATION.load_gems

require_relative '../test_helper'
require_relative 'support/network'
require_relative 'support/simulation'

class UpgradeTest < Minitest::Test
  TABLES = %w[events requests erasures trackers studies].map { "lead_scoring_#{_1}" }.freeze

  def setup = @network = Network.new

  def teardown
    @network.stop
    APPLICATION.remove
  end

  def test_an_application_of_the_first_release_loses_nothing
    @network.receiver_down = true
    APPLICATION.rails('runner', "#{__dir__}/support/before_upgrade.rb")
    @before = JSON.parse(File.read("#{APPLICATION.root}/before.json"))
    generate
    APPLICATION.boot
    migrate
    finish_the_work
    assert_the_schema_is_that_of_a_new_installation
  end

  private

  def database = ActiveRecord::Base.connection

  def generate
    edited = 'app/jobs/lead_scoring/base_job.rb'
    APPLICATION.write(edited, "#{APPLICATION.files[edited]}# Ours.\n")
    APPLICATION.rails('generate', 'leadscore:upgrade')
    assert_equal ["#{edited}.edited"], APPLICATION.files.keys.grep(%r{\Aapp/.*lead_scoring})
    refute_includes APPLICATION.files['config/routes.rb'], 'LeadScoring'
  end

  def migrate
    rows = TABLES.first(3).to_h { [_1, database.select_all("SELECT * FROM #{_1} ORDER BY id").to_a] }
    assert_equal [2, 6, 1], rows.values.map(&:size)
    APPLICATION.rails('db:migrate')
    database.reconnect!
    database.schema_cache.clear!
    rows.each do |table, before|
      assert_equal before, database.select_all("SELECT #{before.first.keys.join(', ')} FROM #{table} ORDER BY id").to_a
    end
  end

  def finish_the_work
    jobs = ActiveJob::Base.queue_adapter = Jobs.new
    @network.receiver_down = false
    @before['jobs'].each { ActiveJob::Base.execute(_1) }
    wait_until('all is done') do
      LeadScoring::CatchUpJob.perform_now(0)
      jobs.work
      LeadScoring::Request.unresolved.none? && LeadScoring::Erasure.none?
    end
    # Each request was paid for once. The two leads that had been scored were refreshed, with their AI scores.
    assert_equal 7 * 2, @network.prompts.size
    assert_equal({ 'written' => [[56, 56], 2], 'overtaken' => [[86, 86], 3], 'erased' => [[56], 0],
                   'accepted' => [[56], 1], 'reply_lost' => [[56], 1], 'unsent' => [[56], 1] },
                 @before['leads'].transform_values { scores_and_runs(_1) })
    assert_equal [*['written'] * 5, 'superseded'].sort, LeadScoring::Request.order(:id).first(6).map(&:state).sort
  end

  def scores_and_runs(id)
    [ScoreWrite.where(lead_id: id).pluck(:score), @network.daemon.client.runs(account_id: 42, subject_ref: id).count]
  end

  def assert_the_schema_is_that_of_a_new_installation
    upgraded = schema
    TABLES.each { database.drop_table(_1) }
    load "#{Application::GEM}/lib/generators/leadscore/install/templates/create_lead_scoring_tables.rb"
    CreateLeadScoringTables.new.then { |migration| migration.suppress_messages { migration.migrate(:up) } }
    assert_equal schema, upgraded
  end

  def schema
    TABLES.map do |table|
      [database.columns(table).map { [_1.name, _1.sql_type, _1.null, _1.default, _1.collation] }.sort,
       database.indexes(table).map { [_1.name, _1.columns, _1.unique] }.sort,
       database.foreign_keys(table).map { [_1.column, _1.to_table, _1.on_delete] }]
    end
  end
end
