# frozen_string_literal: true

module Leadscore
  VERSION = '0.2.0'
end
