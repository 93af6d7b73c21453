# frozen_string_literal: true

class Contact < ApplicationRecord
  include ScoredContact
  include StudiedContact

  belongs_to :account
  has_many :conversations, dependent: :destroy
  attribute :custom_attributes, :json, default: -> { {} }
  after_update_commit :score_later, if: :saved_change_to_email?
  validates :email, format: /@/, allow_nil: true

  def merge_into(base)
    transaction do
      conversations.each { _1.update!(contact: base) }
      yield if block_given?
      reload.destroy!
      base.update!(custom_attributes: custom_attributes.merge(base.custom_attributes))
    end
  end
end
