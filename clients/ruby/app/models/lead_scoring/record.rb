# frozen_string_literal: true

module LeadScoring
  # The base of the engine's models. It is not `ApplicationRecord`, which may scope every query to a tenant.
  class Record < ActiveRecord::Base
    self.abstract_class = true

    # Returns the columns that name a lead's row, in any of our tables.
    def self.key_of(lead) = { lead_type: lead.class.polymorphic_name, lead_id: lead.id.to_s }

    def lead_key = { lead_type: lead_type, lead_id: lead_id }

    # Returns the names by which leadscore knows the lead, as far as they are known.
    def identity = { account_id: account_id, subject_ref: subject_ref }.compact
  end
end
