# frozen_string_literal: true

class CreateInbox < ActiveRecord::Migration[6.1]
  def change
    create_table(:accounts) { _1.json :scoring_config }
    create_table(:inboxes) { _1.string :channel_type }
    create_contacts
    create_table(:conversations) { _1.references :contact, :inbox, foreign_key: true }
    create_messages
  end

  def create_contacts
    create_table :contacts do |t|
      t.references :account
      t.string :email
      t.json :custom_attributes
      t.datetime :enrolled_at, :lost_at
      t.integer :score
      t.boolean :score_degraded
      t.timestamps
    end
  end

  def create_messages
    create_table :messages do |t|
      t.references :conversation, foreign_key: true
      t.integer :message_type
      t.string :sender_type
      t.text :content, limit: 1.megabyte
      t.json :content_attributes
      t.boolean :private, default: false
      t.timestamps
    end
  end
end
