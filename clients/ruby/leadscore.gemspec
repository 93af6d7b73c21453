# frozen_string_literal: true

require_relative 'lib/leadscore/version'

Gem::Specification.new do |spec|
  spec.name = 'leadscore'
  spec.version = Leadscore::VERSION
  spec.summary = 'A client, request builder, webhook receiver and Rails engine for the leadscore service'
  spec.authors = ['The leadscore maintainers']
  spec.licenses = %w[MIT Apache-2.0]
  spec.required_ruby_version = '>= 3.0'
  spec.files = Dir.glob(%w[{app,lib}/**/*.{rb,json,yml} sig/* README.md], base: __dir__)
  spec.metadata['rubygems_mfa_required'] = 'true'
end
