# frozen_string_literal: true

class Message < ApplicationRecord
  include ScoredMessage

  TYPES = { incoming: 0, outgoing: 1, activity: 2, template: 3 }.freeze

  belongs_to :conversation
  attribute :content_attributes, :json, default: -> { {} }
  Rails::VERSION::MAJOR < 7 ? enum(message_type: TYPES) : enum(:message_type, TYPES)
end
