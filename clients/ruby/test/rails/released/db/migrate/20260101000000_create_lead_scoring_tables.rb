# frozen_string_literal: true

# The requests that we send to leadscore, the webhooks that it sends us, and the erasures that it has yet to confirm.
class CreateLeadScoringTables < ActiveRecord::Migration[6.1]
  def change
    create_requests
    create_events
    create_erasures
  end

  private

  def create_requests
    create_table :lead_scoring_requests do |t|
      # As text, a lead's id may be an integer or a UUID.
      t.references :lead, polymorphic: true, type: :string, null: false
      t.string :request_id, null: false, index: { unique: true }
      t.string :account_id, :subject_ref, :priority, null: false
      t.string :state, null: false, default: 'open'
      t.integer :attempt, null: false, default: 1
      t.text :body, limit: 2.megabytes
      t.string :run_id, :error_code
      t.timestamps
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
      t.string :account_id, null: false
      t.string :subject_ref
      t.datetime :repeat_until, null: false
    end
  end
end
