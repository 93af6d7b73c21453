# frozen_string_literal: true

# The tables of the leadscore engine.
class CreateLeadScoringTables < ActiveRecord::Migration[6.1]
  def change
    create_requests
    create_events
    create_erasures
    create_trackers
    create_studies
  end

  private

  def create_requests
    create_table :lead_scoring_requests do |t|
      # As text, a lead's id may be an integer or a UUID.
      t.string :lead_type, :lead_id, null: false, **exact
      t.string :account_id, :subject_ref, **exact
      t.string :request_id, null: false, index: { unique: true }
      t.string :priority, null: false
      t.string :state, null: false, default: 'open'
      t.integer :attempt, null: false, default: 1
      t.boolean :automatic, :blended, null: false, default: false
      t.bigint :sequence
      t.text :body, limit: 2.megabytes
      t.integer :final_score
      t.decimal :ai_weight, precision: 7, scale: 6
      t.string :run_id, :error_code
      t.datetime :captured_at, :lead_wrote_at, :expected_at, :swept_at, precision: 6
      t.timestamps
      t.index %i[lead_type lead_id], name: 'index_lead_scoring_requests_on_lead'
      t.index %i[account_id subject_ref]
      t.index %i[state updated_at]
    end
  end

  def create_events
    create_table :lead_scoring_events do |t|
      t.references :request, null: false, foreign_key: { to_table: :lead_scoring_requests, on_delete: :cascade }
      t.string :event_id, null: false, index: { unique: true }
      t.string :digest, null: false
      t.datetime :created_at, null: false
    end
  end

  def create_erasures
    create_table :lead_scoring_erasures do |t|
      t.string :account_id, :subject_ref, :lead_type, :lead_id, **exact
      t.bigint :last_request_id
      t.boolean :confirmed, null: false, default: false
      t.datetime :repeat_until, null: false, precision: 6
      t.datetime :created_at, :expected_at, :swept_at, precision: 6
      t.index %i[account_id subject_ref]
      t.index %i[lead_type lead_id]
    end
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
