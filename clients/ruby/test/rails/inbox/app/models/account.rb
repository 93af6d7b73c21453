# frozen_string_literal: true

class Account < ApplicationRecord
  has_many :contacts
  attribute :scoring_config, :json
end
