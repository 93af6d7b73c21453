# frozen_string_literal: true

class ScoreWrite < ApplicationRecord
end
