# frozen_string_literal: true

# Runs every case in one application. LEADSCORE_TEST_DATABASE_URL names its database server; without it, SQLite is used.
require_relative 'support/inbox_case'
Dir["#{__dir__}/cases/*.rb"].each { require _1 }
