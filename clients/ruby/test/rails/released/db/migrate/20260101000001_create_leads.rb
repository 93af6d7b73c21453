# frozen_string_literal: true

# The application's own tables.
class CreateLeads < ActiveRecord::Migration[6.1]
  def change
    create_table :leads do |t|
      t.integer :account_id, :score
      t.decimal :budget, :ai_weight, precision: 12, scale: 2
      t.timestamps
    end
    create_table :score_writes do |t|
      t.references :lead
      t.integer :score
    end
  end
end
