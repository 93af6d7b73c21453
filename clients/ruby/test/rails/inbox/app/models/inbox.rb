# frozen_string_literal: true

class Inbox < ApplicationRecord
end
