# frozen_string_literal: true

class Conversation < ApplicationRecord
  include ScoredConversation

  belongs_to :contact
  belongs_to :inbox
  has_many :messages, dependent: :destroy
end
