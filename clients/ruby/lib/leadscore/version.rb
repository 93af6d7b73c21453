# frozen_string_literal: true

module Leadscore
  VERSION = '0.1.0'
end
