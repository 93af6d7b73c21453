# frozen_string_literal: true

# Takes the tables of leadscore 0.1's generated code to those of the engine. Every row is kept.
class UpgradeLeadScoringTables < ActiveRecord::Migration[6.1]
  def up
    keeping_events { change_requests }
    change_erasures
    create_trackers
    create_studies
    fill_requests
    fill_trackers
    execute "UPDATE lead_scoring_erasures SET created_at = #{now}"
  end

  private

  def now = connection.quote(Time.current)

  # SQLite changes a column by copying its table, and dropping the old table would cascade to the events.
  def keeping_events
    remove_foreign_key :lead_scoring_events, :lead_scoring_requests, column: :request_id
    yield
    add_foreign_key :lead_scoring_events, :lead_scoring_requests, column: :request_id, on_delete: :cascade
  end

  def change_requests
    change_table :lead_scoring_requests, bulk: true do |t|
      %i[lead_type lead_id].each { t.change _1, :string, null: false, **exact }
      %i[account_id subject_ref].each { t.change _1, :string, null: true, **exact }
      t.boolean :automatic, :blended, null: false, default: false
      t.bigint :sequence
      t.integer :final_score
      t.decimal :ai_weight, precision: 7, scale: 6
      t.datetime :captured_at, :lead_wrote_at, :expected_at, :swept_at, precision: 6
    end
  end

  def change_erasures
    change_table :lead_scoring_erasures do |t|
      %i[account_id subject_ref].each { t.change _1, :string, null: true, **exact }
      t.change :repeat_until, :datetime, null: false, precision: 6
      t.string :lead_type, :lead_id, **exact
      t.bigint :last_request_id
      t.boolean :confirmed, null: false, default: false
      t.datetime :created_at, :expected_at, :swept_at, precision: 6
      t.index %i[account_id subject_ref]
      t.index %i[lead_type lead_id]
    end
  end

  def fill_requests
    execute 'UPDATE lead_scoring_requests SET sequence = id, captured_at = created_at'
    connection.select_values('SELECT id FROM lead_scoring_requests WHERE body IS NOT NULL').each do |id|
      body = JSON.parse(connection.select_value("SELECT body FROM lead_scoring_requests WHERE id = #{id}"))
      weight = body.dig('scoring_config', 'ai_weight').to_s.to_f.clamp(0, 1)
      connection.execute("UPDATE lead_scoring_requests SET ai_weight = #{weight} WHERE id = #{id}")
    end
  end

  # Each scored lead is due for a refresh, which tells us when its next one is.
  def fill_trackers
    execute <<~SQL
      INSERT INTO lead_scoring_trackers
        (lead_type, lead_id, account_id, subject_ref, sequence, scored_sequence, ai_owed, checked_at)
      SELECT lead_type, lead_id, account_id, subject_ref, id, scored, state <> 'written', #{now}
      FROM lead_scoring_requests JOIN (
        SELECT MAX(id) AS latest, MAX(CASE WHEN state = 'written' THEN id ELSE 0 END) AS scored
        FROM lead_scoring_requests GROUP BY lead_type, lead_id
      ) per_lead ON id = latest
    SQL
    execute <<~SQL
      UPDATE lead_scoring_trackers SET due_at = #{now}
      WHERE sequence IN (SELECT id FROM lead_scoring_requests WHERE state NOT IN ('open', 'discarded'))
    SQL
  end

  def create_trackers
    create_table :lead_scoring_trackers do |t|
      t.string :lead_type, :lead_id, null: false, **exact
      t.string :account_id, :subject_ref, **exact
      t.bigint :sequence, :scored_sequence, null: false, default: 0
      t.integer :ai_score
      t.boolean :ai_owed, null: false, default: false
      t.integer :setbacks, null: false, default: 0
      t.text :refusals
      t.datetime :lead_wrote_at, :changed_at, precision: 6
      t.datetime :due_at, :checked_at, precision: 6, index: true
      t.index %i[lead_type lead_id], unique: true
      t.index %i[account_id subject_ref]
    end
  end

  def create_studies
    create_table :lead_scoring_studies do |t|
      t.string :lead_type, :request_id, null: false
      t.string :account_id, :study_id, :language
      t.text :lead_ids, limit: 4.megabytes
      t.integer :judge_after_hours, null: false
      t.integer :uploaded, :skipped, null: false, default: 0
      t.boolean :started, null: false, default: false
      t.datetime :created_at, :expected_at, :swept_at, precision: 6
    end
  end

  # By default MySQL and MariaDB ignore case, accents and trailing spaces. leadscore compares ids exactly.
  def exact
    return {} unless connection.respond_to?(:mariadb?)

    { collation: connection.mariadb? ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin' }
  end
end
