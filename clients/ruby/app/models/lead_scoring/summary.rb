# frozen_string_literal: true

module LeadScoring
  # Words a blended score: leadscore's sentences about the rules, between ours about the change and the AI.
  class Summary
    MAX_SENTENCES = 5
    # They are not in I18n, where they would add to the application's own available locales.
    SENTENCES = YAML.safe_load(File.read("#{__dir__}/summary.yml", encoding: 'UTF-8')).freeze
    # Every other sentence that could name the AI quotes the lead or a field.
    ABOUT_AI = /\A[^“]*\bAI\b[^“]*\z/

    # @param explanation [Hash] with the scores that were written
    def initialize(explanation, language)
      @scores = explanation.slice('final_score', 'rule_score', 'ai_score', 'degraded').symbolize_keys
      @before = explanation.dig('against', 'final_score')
      @sentences = SENTENCES.fetch(language.to_s, SENTENCES['en'])
    end

    # @param run [Hash] leadscore's explanation of the run, compared with no other
    def of(run, blended:)
      closing = ai if blended
      middle = closing ? run['summary'].grep_v(ABOUT_AI) : run['summary'].dup
      # The last two may warn of unreadable or absent fields, so the lightest factor before them gives way.
      middle.delete_at(-3) while [headline, *middle, closing].compact.size > MAX_SENTENCES
      [headline, *middle, closing].compact
    end

    private

    def headline = @before && say(%w[stayed rose fell][@scores[:final_score] <=> @before])

    def ai = @scores[:ai_score] && say(@scores[:degraded] ? 'degraded' : 'carried')

    def say(key) = I18n.interpolate(@sentences.fetch(key), { before: @before, **@scores })
  end
end
